package daemon

import (
	"context"
	"time"

	"github.com/tapwheel/tapwheel/internal/control"
	"github.com/tapwheel/tapwheel/internal/service"
	"github.com/tapwheel/tapwheel/internal/wake"
)

const retryAfter = 5 * time.Second

// waitToRetry parts two attempts at something that failed. It is false if ctx ends first.
func waitToRetry(ctx context.Context) bool { return wake.Sleep(ctx, retryAfter, nil) == nil }

// keepOpen opens a way in, and gives the function that serves it. Switching does
// not need it, so a failure raises an alert and is retried.
func (d *daemon) keepOpen(subject string, open func() (serve func(context.Context) error, err error)) func(context.Context) {
	serve, err := open()
	d.trouble(subject, err)
	return func(ctx context.Context) {
		for {
			if err == nil {
				if err = serve(ctx); ctx.Err() == nil {
					d.trouble(subject, err)
				}
			}
			if !waitToRetry(ctx) {
				return
			}
			serve, err = open()
			d.trouble(subject, err)
		}
	}
}

// openControl opens the command line's socket, and gives the function that serves it.
func (d *daemon) openControl(s *service.Service) func(context.Context) {
	return d.keepOpen(socketDown, func() (func(context.Context) error, error) {
		socket, err := control.Listen(d.Config.StateDir)
		return func(ctx context.Context) error { return control.Serve(ctx, socket, s) }, err
	})
}
