package web

import (
	"crypto/rand"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	sessionLife = 7 * 24 * time.Hour
	maxSessions = 256

	// An address may give freeAttempts wrong tokens, and then one every attemptEvery.
	freeAttempts = 5
	attemptEvery = 10 * time.Second
	maxAddresses = 1024
)

// sessions holds the browsers that are signed in, so that none keeps the token.
// They end with the process.
type sessions struct {
	token secret
	// cookie differs by gateway, since browsers share cookies among a host's ports, as those of SSH tunnels.
	cookie string

	mu       sync.Mutex
	started  map[secret]time.Time
	attempts map[netip.Addr]*rate.Limiter
}

func newSessions(token, cookie string) *sessions {
	return &sessions{token: secretOf(token), cookie: cookie, started: map[secret]time.Time{}, attempts: map[netip.Addr]*rate.Limiter{}}
}

func (s *sessions) hasBearer(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && s.token.is(strings.TrimSpace(token))
}

func (s *sessions) hasSession(r *http.Request) bool {
	cookie, err := r.Cookie(s.cookie)
	if err != nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	started, ok := s.started[secretOf(cookie.Value)]
	return ok && time.Since(started) < sessionLife
}

func (s *sessions) signIn(w http.ResponseWriter, r *http.Request) {
	token := strings.TrimSpace(r.PostFormValue("token"))
	caller, _ := netip.ParseAddrPort(r.RemoteAddr)
	id, status := s.admit(caller.Addr(), token)
	switch status {
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "10")
		refuse(w, status, "too many wrong tokens; wait 10 seconds")
	case http.StatusUnauthorized:
		refuse(w, status, "that is not the token; `tapwheel token` prints it")
	default:
		s.setCookie(w, r, id, int(sessionLife.Seconds()))
	}
}

func (s *sessions) admit(caller netip.Addr, token string) (id string, status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.attempts) >= maxAddresses && s.attempts[caller] == nil {
		caller = netip.Addr{} // the rest share one allowance
	}
	limiter := s.attempts[caller]
	if limiter != nil && limiter.Tokens() < 1 {
		return "", http.StatusTooManyRequests
	}
	if !s.token.is(token) {
		if limiter == nil {
			limiter = rate.NewLimiter(rate.Every(attemptEvery), freeAttempts)
			s.attempts[caller] = limiter
		}
		limiter.Allow()
		return "", http.StatusUnauthorized
	}
	if len(s.started) >= maxSessions {
		s.endOldest()
	}
	id = rand.Text()
	s.started[secretOf(id)] = time.Now()
	return id, http.StatusNoContent
}

func (s *sessions) endOldest() {
	var oldest secret
	for id, started := range s.started {
		if first, ok := s.started[oldest]; !ok || started.Before(first) {
			oldest = id
		}
	}
	delete(s.started, oldest)
}

func (s *sessions) signOut(w http.ResponseWriter, r *http.Request) {
	if cookie, err := r.Cookie(s.cookie); err == nil {
		s.mu.Lock()
		delete(s.started, secretOf(cookie.Value))
		s.mu.Unlock()
	}
	s.setCookie(w, r, "", -1)
}

func (s *sessions) setCookie(w http.ResponseWriter, r *http.Request, id string, seconds int) {
	http.SetCookie(w, &http.Cookie{Name: s.cookie, Value: id, Path: "/", MaxAge: seconds, HttpOnly: true, Secure: r.TLS != nil, SameSite: http.SameSiteStrictMode})
	w.WriteHeader(http.StatusNoContent)
}
