// Package console is the gateway's web page, and the routes that give it its
// data. Changes, and reads that the command line shares, are the service's.
package console

import (
	"embed"
	"io/fs"
	"net/http"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/service"
)

//go:embed static
var files embed.FS

// Routes gives the page, and what only it shows.
func Routes(served *service.Service) []service.Route {
	s := server{served}
	return []service.Route{
		{Pattern: "GET /{$}", Need: api.Read, Answer: always(page("static/index.html"))},
		{Pattern: "GET /static/", Need: api.Read, Answer: always(http.FileServerFS(files))},
		{Pattern: "GET /console/overview", Need: api.Read, Answer: s.overview},
		{Pattern: "GET /console/groups", Need: api.Read, Answer: s.groups},
		{Pattern: "GET /console/choices", Need: api.Read, Answer: s.choices},
		{Pattern: "GET /console/schedule", Need: api.Read, Answer: s.schedule},
		{Pattern: "GET /console/ranking", Need: api.Read, Answer: s.ranking},
		{Pattern: "GET /console/month", Need: api.Read, Answer: s.month},
		{Pattern: "GET /console/month.csv", Need: api.Read, Answer: s.monthFile},
		{Pattern: "GET /console/span", Need: api.Read, Answer: s.span},
		{Pattern: "POST /console/deleting", Need: api.Read, Answer: s.deleting},
		{Pattern: "POST /console/preview", Need: api.Read, Answer: s.preview},
		{Pattern: "POST /console/upload/calendar", Need: api.Administer, Answer: service.InTurn(s.importCalendar)},
	}
}

// SignInRoutes are open to all, and show nothing of the site.
func SignInRoutes() map[string]http.Handler {
	shared, _ := fs.Sub(files, "static/shared") // fails only for a malformed name
	parts := http.NewServeMux()
	parts.Handle("/", http.FileServerFS(shared))
	parts.HandleFunc("/words.json", labels)
	return map[string]http.Handler{
		"GET /signin":  page("static/signin.html"),
		"GET /signin/": http.StripPrefix("/signin", parts),
	}
}

type server struct{ *service.Service }

func page(name string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, name) })
}

func always(handler http.Handler) func(service.Call) (any, *api.Error) {
	return func(service.Call) (any, *api.Error) { return handler, nil }
}
