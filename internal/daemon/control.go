package daemon

import (
	"context"
	"time"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/control"
	"github.com/tapwheel/tapwheel/internal/service"
	"github.com/tapwheel/tapwheel/internal/wake"
)

const retryAfter = 5 * time.Second

// waitToRetry parts two attempts at something that failed. It is false if ctx ends first.
func waitToRetry(ctx context.Context) bool { return wake.Sleep(ctx, retryAfter, nil) == nil }

// openControl opens the command line's socket, and gives the function that
// serves it. Switching does not need it, so a failure raises an alert and is retried.
func openControl(o Options, s *service.Service) func(context.Context) {
	socket, err := control.Listen(o.Config.StateDir)
	return func(ctx context.Context) {
		for {
			s.Gateway.Trouble(api.AlertLink, socketDown, err)
			if err == nil {
				if err = control.Serve(ctx, socket, s); ctx.Err() == nil {
					s.Gateway.Trouble(api.AlertLink, socketDown, err)
				}
			}
			if !waitToRetry(ctx) {
				return
			}
			socket, err = control.Listen(o.Config.StateDir)
		}
	}
}
