// Package web serves the console, the API and the metrics, behind one set of guards.
package web

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/console"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/internal/service"
)

// access is who may use a route. The zero value is the strictest.
type access uint8

const (
	bearerOnly access = iota
	signedIn          // or with a bearer token
	anyone
)

const (
	maxSignIn = 4 << 10
	maxUpload = 32 << 20

	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)

type route struct {
	pattern string
	access  access
	handler http.Handler
}

// site is what the routes work on.
type site struct {
	service  *service.Service
	sessions *sessions
	ailment  func() error // may be nil
}

func newSite(s *service.Service, token string, health func() error) site {
	name := secretOf(s.Gateway.Status().ID)
	return site{s, newSessions(token, fmt.Sprintf("tapwheel-%x", name[:4]), s.People), health}
}

// routes is every route there is.
func (s site) routes() []route {
	routes := []route{
		{"GET /healthz", anyone, http.HandlerFunc(s.health)},
		{"GET /metrics", anyone, metricsOf(s.service.Gateway)},
		{"POST /signin", anyone, http.HandlerFunc(s.sessions.signIn)},
		{"GET /signin/done", anyone, http.HandlerFunc(s.sessions.isSignedIn)},
		{"POST /signout", signedIn, http.HandlerFunc(s.sessions.signOut)},
	}
	for pattern, handler := range console.SignInRoutes() {
		routes = append(routes, route{pattern, anyone, handler})
	}
	for _, r := range slices.Concat(s.service.Routes(), console.Routes(s.service)) {
		switch r.Only {
		case "":
			routes = append(routes, route{r.Pattern, signedIn, r.Handler(actorOf)})
		case api.SourceAPI:
			routes = append(routes, route{r.Pattern, bearerOnly, r.Handler(actorOf)})
		}
	}
	return routes
}

// actorOf says who a caller is whom the guard has let in.
func actorOf(r *http.Request) api.Actor {
	actor, _ := r.Context().Value(actorKey{}).(api.Actor)
	return actor
}

type actorKey struct{}

// health answers only if the gateway's state can be reached.
func (s site) health(w http.ResponseWriter, _ *http.Request) {
	s.service.Gateway.Now()
	if s.ailment != nil && s.ailment() != nil {
		// Anyone may ask, so the cause stays in the alert.
		http.Error(w, "the embedded broker is not working", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}

func (s site) handler() http.Handler {
	mux := http.NewServeMux()
	for _, r := range s.routes() {
		mux.Handle(r.pattern, s.guard(r))
	}
	sameOrigin := http.NewCrossOriginProtection().Handler(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Frame-Options", "DENY")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		sameOrigin.ServeHTTP(w, r)
	})
}

func (s site) guard(to route) http.Handler {
	limit := int64(protocol.MaxBytes + 1) // the one more lets the parser word the refusal
	switch {
	case to.access == anyone:
		limit = maxSignIn
	case strings.HasPrefix(to.pattern, "POST /console/upload/"):
		limit = maxUpload
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		isPage := r.URL.Path == "/"
		var actor api.Actor
		if to.access != anyone {
			actor = s.sessions.actorOf(r)
		}
		switch from := r.Header.Get("Sec-Fetch-Site"); {
		case to.access != anyone && !isPage && (from == "cross-site" || from == "same-site"):
			refuse(w, http.StatusForbidden, "requests from other sites are refused")
		case r.Header.Get("If-Match") != "" && r.Method == http.MethodPost:
			// To ignore it would apply what the caller wanted checked.
			service.Fail(w, http.StatusBadRequest, api.Refusal(api.CodeInvalid, "if_match", "service.if_match_header"))
		case to.access == anyone, actor.May > 0 && (to.access == signedIn || actor.Source == api.SourceAPI):
			if to.access != anyone {
				keepConnection(r)
			}
			if isPage {
				s.sessions.renewCookie(w, r)
			}
			r.Body = http.MaxBytesReader(w, r.Body, limit)
			to.handler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), actorKey{}, actor)))
		case isPage:
			http.Redirect(w, r, "/signin", http.StatusSeeOther)
		default:
			w.Header().Set("WWW-Authenticate", `Bearer realm="tapwheel"`)
			refuse(w, http.StatusUnauthorized, "send the header \"Authorization: Bearer TOKEN\"; `tapwheel token` prints the token")
		}
	})
}

// refuse turns away a caller who is not yet an actor.
func refuse(w http.ResponseWriter, status int, message string) {
	service.Fail(w, status, &api.Error{Code: "unauthorized", Message: message})
}
