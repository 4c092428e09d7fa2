package daemon

import (
	"context"
	"time"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/internal/control"
	"github.com/tapwheel/tapwheel/store"
)

// waitToRetry parts two attempts to open a socket. It is false if ctx ends first.
func waitToRetry(ctx context.Context) bool {
	_, err := receive(ctx, time.After(5*time.Second))
	return err == nil
}

// openControl opens the command line's socket, and gives the function that
// serves it. Switching does not need the socket, so a failure is only retried.
func openControl(o Options, g *gateway.Gateway, db *store.Store, reload func() error) func(context.Context) {
	socket, err := control.Listen(o.Config.StateDir)
	return func(ctx context.Context) {
		for {
			if err == nil {
				err = control.Serve(ctx, socket, g, db, reload)
			}
			if ctx.Err() != nil {
				return
			}
			o.Log.Error("the command line cannot reach the gateway; switching goes on, and the socket will be tried again", "error", err)
			for err != nil {
				if !waitToRetry(ctx) {
					return
				}
				socket, err = control.Listen(o.Config.StateDir)
			}
			o.Log.Info("the command line can reach the gateway again")
		}
	}
}
