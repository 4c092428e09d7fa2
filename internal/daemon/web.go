package daemon

import (
	"context"
	"crypto/tls"
	"net/netip"

	"github.com/tapwheel/tapwheel/internal/service"
	"github.com/tapwheel/tapwheel/internal/web"
)

// openWeb opens the console's port, and gives its URL if that worked, and the
// function that serves it.
func (d *daemon) openWeb(s *service.Service) (url string, serve func(context.Context)) {
	settings := d.Config.HTTP
	if settings.Listen == "" {
		d.trouble("http", nil)
		return "", func(context.Context) {}
	}
	options := web.Options{Listen: settings.Listen, StateDir: d.Config.StateDir, Service: s, Health: d.links.health, Log: d.Log}
	if settings.UsesTLS() {
		options.Certificate = func() (*tls.Certificate, error) { return d.current.Load().HTTP.Certificate() }
	} else if !netip.MustParseAddrPort(settings.Listen).Addr().IsLoopback() {
		d.Log.Warn("the console's token will cross the network unencrypted; set http.cert_file and key_file")
	}
	serve = d.keepOpen("http", func() (func(context.Context) error, error) {
		server, err := web.Open(options)
		if err != nil {
			return nil, err
		}
		url = server.URL
		d.Log.Info("the console is at " + url + "; `tapwheel token` prints its token")
		return server.Serve, nil
	})
	return url, serve
}

// watchCertificate keeps an alert up while the console's certificate cannot be read.
func (d *daemon) watchCertificate(ctx context.Context) {
	for {
		settings := d.current.Load().HTTP
		if settings.Listen == "" || !settings.UsesTLS() {
			d.trouble(badCertificate, nil)
			return
		}
		_, err := settings.Certificate()
		d.trouble(badCertificate, err)
		if !waitToRetry(ctx) {
			return
		}
	}
}
