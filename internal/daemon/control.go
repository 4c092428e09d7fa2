package daemon

import (
	"context"
	"time"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/internal/control"
	"github.com/tapwheel/tapwheel/store"
)

// controlRetry is the wait between attempts to open the command line's socket.
const controlRetry = 5 * time.Second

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
				select {
				case <-ctx.Done():
					return
				case <-time.After(controlRetry):
				}
				socket, err = control.Listen(o.Config.StateDir)
			}
			o.Log.Info("the command line can reach the gateway again")
		}
	}
}
