// Package web serves the console, the API and the metrics, behind one set of guards.
package web

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/console"
	"github.com/tapwheel/tapwheel/internal/protocol"
)

// access is who may use a route. The zero value is the strictest.
type access uint8

const (
	bearerOnly access = iota
	signedIn          // or with the bearer token
	anyone
)

const (
	usertimerPath = "/server/client/device/usertimer"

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
	gateway  *gateway.Gateway
	sessions *sessions
	ailment  func() error // may be nil
}

func newSite(g *gateway.Gateway, token string, health func() error) site {
	name := secretOf(g.Status().ID)
	return site{g, newSessions(token, fmt.Sprintf("tapwheel-%x", name[:4])), health}
}

// routes is every route there is.
func (s site) routes() []route {
	routes := []route{
		{"GET /healthz", anyone, http.HandlerFunc(s.health)},
		{"GET /metrics", anyone, metricsOf(s.gateway)},
		{"POST /signin", anyone, http.HandlerFunc(s.sessions.signIn)},
		{"POST /signout", signedIn, http.HandlerFunc(s.sessions.signOut)},
		{"GET /api/v1/status", signedIn, http.HandlerFunc(s.status)},
		{"GET /api/v1/devices", signedIn, http.HandlerFunc(s.devices)},
		{"GET /api/v1/devices/{id}", signedIn, http.HandlerFunc(s.device)},
		{"POST /api/v1/{verb}", signedIn, http.HandlerFunc(s.request)},
		// A GET that changes things must not ride on a browser's cookie.
		{"GET " + usertimerPath, bearerOnly, http.HandlerFunc(s.usertimer)},
		{"POST " + usertimerPath, bearerOnly, http.HandlerFunc(s.usertimer)},
	}
	for pattern, handler := range console.SignInRoutes() {
		routes = append(routes, route{pattern, anyone, handler})
	}
	for pattern, handler := range console.Routes(s.gateway) {
		routes = append(routes, route{pattern, signedIn, handler})
	}
	return routes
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
		switch from := r.Header.Get("Sec-Fetch-Site"); {
		case to.access != anyone && !isPage && (from == "cross-site" || from == "same-site"):
			refuse(w, http.StatusForbidden, "requests from other sites are refused")
		case r.Header.Get("If-Match") != "" && r.Method == http.MethodPost:
			// To ignore it would apply what the caller wanted checked.
			fail(w, http.StatusBadRequest, api.Errorf(api.CodeInvalid, "if_match", "the If-Match header is not used; send the etag as if_match in the JSON"))
		case to.access == anyone, s.sessions.hasBearer(r), to.access == signedIn && s.sessions.hasSession(r):
			if to.access != anyone {
				keepConnection(r)
			}
			r.Body = http.MaxBytesReader(w, r.Body, limit)
			to.handler.ServeHTTP(w, r)
		case isPage:
			http.Redirect(w, r, "/signin", http.StatusSeeOther)
		default:
			w.Header().Set("WWW-Authenticate", `Bearer realm="tapwheel"`)
			refuse(w, http.StatusUnauthorized, "send the header \"Authorization: Bearer TOKEN\"; `tapwheel token` prints the token")
		}
	})
}
