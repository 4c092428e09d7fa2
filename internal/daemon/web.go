package daemon

import (
	"context"
	"crypto/tls"
	"net/netip"
	"sync/atomic"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/config"
	"github.com/tapwheel/tapwheel/internal/service"
	"github.com/tapwheel/tapwheel/internal/web"
)

// openWeb opens the console's port, and gives its URL if that worked, and the
// function that serves it. Switching does not need it, so a failure raises an
// alert and is retried.
func openWeb(o Options, current *atomic.Pointer[config.Config], s *service.Service, health func() error) (url string, serve func(context.Context)) {
	settings, g := o.Config.HTTP, s.Gateway
	if settings.Listen == "" {
		g.Trouble(api.AlertLink, "http", nil)
		return "", func(context.Context) {}
	}
	options := web.Options{Listen: settings.Listen, StateDir: o.Config.StateDir, Service: s, Health: health, Log: o.Log}
	if settings.UsesTLS() {
		options.Certificate = func() (*tls.Certificate, error) { return current.Load().HTTP.Certificate() }
	} else if !netip.MustParseAddrPort(settings.Listen).Addr().IsLoopback() {
		o.Log.Warn("the console's token will cross the network unencrypted; set http.cert_file and key_file")
	}
	open := func() (*web.Server, error) {
		server, err := web.Open(options)
		g.Trouble(api.AlertLink, "http", err)
		if err == nil {
			o.Log.Info("the console is at " + server.URL + "; `tapwheel token` prints its token")
		}
		return server, err
	}
	server, err := open()
	if err == nil {
		url = server.URL
	}
	return url, func(ctx context.Context) {
		for {
			if err == nil {
				if err = server.Serve(ctx); ctx.Err() == nil {
					g.Trouble(api.AlertLink, "http", err)
				}
			}
			if !waitToRetry(ctx) {
				return
			}
			server, err = open()
		}
	}
}

// watchCertificate keeps an alert up while the console's certificate cannot be read.
func watchCertificate(ctx context.Context, current *atomic.Pointer[config.Config], g *gateway.Gateway) {
	for {
		settings := current.Load().HTTP
		if settings.Listen == "" || !settings.UsesTLS() {
			g.Trouble(api.AlertLink, badCertificate, nil)
			return
		}
		_, err := settings.Certificate()
		g.Trouble(api.AlertLink, badCertificate, err)
		if !waitToRetry(ctx) {
			return
		}
	}
}
