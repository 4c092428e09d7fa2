package web

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/console"
	"github.com/tapwheel/tapwheel/internal/people"
	"github.com/tapwheel/tapwheel/internal/service"
	"github.com/tapwheel/tapwheel/words"
)

const (
	// cookieLife is the most that browsers allow. The registry ends a sign-in sooner, if it goes unused.
	cookieLife = 400 * 24 * time.Hour

	// An address may give freeAttempts wrong secrets, and then one every attemptEvery.
	freeAttempts = 5
	attemptEvery = 10 * time.Second
	maxAddresses = 1024
)

var errTooOften = errors.New("too many wrong tokens; wait 10 seconds")

// sessions says who a caller is, and signs browsers in and out. No browser keeps a token.
type sessions struct {
	token  string // the gateway's own
	people *people.Registry
	// cookie differs by gateway, since browsers share cookies among a host's ports, as those of SSH tunnels.
	cookie string

	mu       sync.Mutex
	attempts map[netip.Addr]*rate.Limiter
}

func newSessions(token, cookie string, registry *people.Registry) *sessions {
	return &sessions{token: token, people: registry, cookie: cookie, attempts: map[netip.Addr]*rate.Limiter{}}
}

// actorOf gives an actor who may do nothing for a stranger. A token, even a wrong one, outranks a cookie.
func (s *sessions) actorOf(r *http.Request) api.Actor {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return s.bearerOf(strings.TrimSpace(token))
	}
	cookie, err := r.Cookie(s.cookie)
	if err != nil {
		return api.Actor{}
	}
	person, _ := s.people.SignedIn(cookie.Value, s.token, time.Now())
	actor := person.Actor(api.SourceConsole)
	actor.Language = console.LanguageOf(r)
	return actor
}

func (s *sessions) bearerOf(token string) api.Actor {
	if secretOf(s.token).is(token) {
		return api.Admin(api.SourceAPI)
	}
	person, _ := s.people.Bearer(token, time.Now())
	return person.Actor(api.SourceAPI)
}

// signIn takes a token, or a link's code.
func (s *sessions) signIn(w http.ResponseWriter, r *http.Request) {
	caller, _ := netip.ParseAddrPort(r.RemoteAddr)
	id, err := s.admit(caller.Addr(), strings.TrimSpace(r.PostFormValue("token")))
	switch {
	case errors.Is(err, errTooOften):
		w.Header().Set("Retry-After", "10")
		refuse(w, http.StatusTooManyRequests, err.Error())
	case errors.Is(err, people.ErrUnknown):
		refuse(w, http.StatusUnauthorized, "that is not a token or an unused link; `tapwheel user add` prints one")
	case err != nil:
		service.Fail(w, http.StatusServiceUnavailable, api.Refuse(api.CodeUnavailable, "", words.Of(err)))
	default:
		s.setCookie(w, r, id, cookieLife)
		w.WriteHeader(http.StatusNoContent)
	}
}

func (s *sessions) admit(caller netip.Addr, given string) (id string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.attempts) >= maxAddresses && s.attempts[caller] == nil {
		caller = netip.Addr{} // the rest share one allowance
	}
	limiter := s.attempts[caller]
	if limiter != nil && limiter.Tokens() < 1 {
		return "", errTooOften
	}
	if secretOf(s.token).is(given) {
		return s.people.SignInShared(s.token, time.Now()), nil
	}
	id, err = s.people.SignIn(given, time.Now())
	if errors.Is(err, people.ErrUnknown) {
		if limiter == nil {
			limiter = rate.NewLimiter(rate.Every(attemptEvery), freeAttempts)
			s.attempts[caller] = limiter
		}
		limiter.Allow()
	}
	return id, err
}

// isSignedIn answers true or false. A browser that follows a link from another
// site leaves its cookie out, and so comes to the sign-in page even if it is.
func (s *sessions) isSignedIn(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(s.actorOf(r).May > 0) // fails only if the caller has gone
}

func (s *sessions) signOut(w http.ResponseWriter, r *http.Request) {
	if cookie, err := r.Cookie(s.cookie); err == nil {
		_ = s.people.SignOut(cookie.Value) // it has ended, and the browser forgets it, even if the disk lags
	}
	s.setCookie(w, r, "", -time.Second)
	w.WriteHeader(http.StatusNoContent)
}

// renewCookie keeps the browser from ending a sign-in that is in use.
func (s *sessions) renewCookie(w http.ResponseWriter, r *http.Request) {
	if cookie, err := r.Cookie(s.cookie); err == nil {
		s.setCookie(w, r, cookie.Value, cookieLife)
	}
}

func (s *sessions) setCookie(w http.ResponseWriter, r *http.Request, id string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{Name: s.cookie, Value: id, Path: "/", MaxAge: int(life.Seconds()), HttpOnly: true, Secure: r.TLS != nil, SameSite: http.SameSiteStrictMode})
}
