// Package httpserve ties an HTTP server's life to a context.
package httpserve

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"
)

// Until answers on listener until ctx ends, lets the calls in progress finish, and closes it.
func Until(ctx context.Context, server *http.Server, listener net.Listener) error {
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_ = server.Shutdown(grace) // a caller that outstays the grace is cut off below
	err := server.Close()
	<-failed
	if errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
}
