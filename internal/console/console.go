// Package console is the gateway's web page and the routes that give it its data.
package console

import (
	"net/http"

	"github.com/tapwheel/tapwheel/gateway"
)

// Routes gives the console's routes by http.ServeMux pattern. All need a signed-in caller.
func Routes(g *gateway.Gateway) map[string]http.Handler { return map[string]http.Handler{} }

// SignInRoutes are open to all, and show nothing of the site.
func SignInRoutes() map[string]http.Handler { return map[string]http.Handler{} }
