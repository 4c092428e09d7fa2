// Package console is the gateway's web page, and the routes that give it its
// data. The page makes its changes through the API; only files come in here.
package console

import (
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/words"
)

//go:embed static
var files embed.FS

// Routes gives the console's routes by http.ServeMux pattern. All need a signed-in caller.
func Routes(g *gateway.Gateway) map[string]http.Handler {
	s := server{g}
	return map[string]http.Handler{
		"GET /{$}":                      page("static/index.html"),
		"GET /static/":                  http.FileServerFS(files),
		"GET /console/site":             answer(s.site),
		"GET /console/overview":         answer(s.overview),
		"GET /console/groups":           answer(s.groups),
		"GET /console/device":           answer(s.device),
		"GET /console/history":          answer(s.history),
		"GET /console/usage":            answer(s.usage),
		"GET /console/choices":          answer(s.choices),
		"GET /console/schedule":         answer(s.schedule),
		"GET /console/ranking":          answer(s.ranking),
		"POST /console/preview":         answer(s.preview),
		"GET /console/calendars":        answer(s.calendars),
		"GET /console/calendar":         answer(s.calendar),
		"POST /console/upload/calendar": answer(s.importCalendar),
		"POST /console/upload/sheet":    answer(s.importSheet),
		"GET /console/sheet.xlsx":       http.HandlerFunc(s.exportSheet),
	}
}

// SignInRoutes are open to all, and show nothing of the site.
func SignInRoutes() map[string]http.Handler {
	shared, _ := fs.Sub(files, "static/shared") // fails only for a malformed name
	parts := http.NewServeMux()
	parts.Handle("/", http.FileServerFS(shared))
	parts.Handle("/words.json", answer(labels))
	return map[string]http.Handler{
		"GET /signin":  page("static/signin.html"),
		"GET /signin/": http.StripPrefix("/signin", parts),
	}
}

type server struct{ gateway *gateway.Gateway }

func page(name string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, name) })
}

// answer is a route that gives JSON. What does not exist is null, and a
// refusal has the API's "error".
type answer func(*http.Request) (any, *api.Error)

func (a answer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, refusal := a(r)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	if refusal != nil {
		w.WriteHeader(statusOf(refusal.Code))
		body = refused{refusal.In(LanguageOf(r))}
	}
	_ = json.NewEncoder(w).Encode(body) // the browser has gone
}

type refused struct {
	Error *api.Error `json:"error"`
}

func statusOf(code api.Code) int {
	switch code {
	case api.CodeUnavailable:
		return http.StatusServiceUnavailable
	case api.CodeTooLarge:
		return http.StatusRequestEntityTooLarge
	default:
		return http.StatusBadRequest
	}
}

func unavailable(err error) *api.Error {
	return api.Refuse(api.CodeUnavailable, "", words.Of(err))
}
