package control

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/gateway/api"
)

func TestUnansweredChangeIsNotCalledAFailure(t *testing.T) {
	client := Client{StateDir: t.TempDir()}
	listener, err := withAddress(socketPaths(client.StateDir)[0], func(address string) (net.Listener, error) { return net.Listen("unix", address) })
	if err != nil {
		t.Fatal(err)
	}
	ctx, giveUp := context.WithCancel(t.Context())
	silent := http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		giveUp()
		<-r.Context().Done()
	})}
	go func() { _ = silent.Serve(listener) }()
	defer silent.Close()

	if _, err := client.Request(ctx, api.VerbOverride, []byte("{}")); err == nil || !strings.Contains(err.Error(), "may still") {
		t.Errorf("a change got %v", err)
	}
	if _, err := client.Status(ctx); err == nil || strings.Contains(err.Error(), "may still") {
		t.Errorf("a read got %v", err)
	}
}
