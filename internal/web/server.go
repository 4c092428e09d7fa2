package web

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/netutil"

	"github.com/tapwheel/tapwheel/internal/httpserve"
	"github.com/tapwheel/tapwheel/internal/service"
)

// Options says what to serve, and where.
type Options struct {
	Listen   string
	StateDir string // holds the token
	// Certificate, if set, turns TLS on. It is called for each connection.
	Certificate func() (*tls.Certificate, error)
	Service     *service.Service
	// Health, if set, says why the embedded broker is not working.
	Health func() error
	Log    *slog.Logger
}

// Server has its port and its token.
type Server struct {
	// URL is the console's, such as "http://127.0.0.1:8470".
	URL string

	listener net.Listener
	http     *http.Server
}

// Open takes the port. Call Serve next.
func Open(o Options) (*Server, error) {
	token, err := EnsureToken(o.StateDir)
	if err != nil {
		return nil, err
	}
	if _, err := o.Service.People.List(time.Now()); err != nil {
		o.Log.Error("only the gateway's own token can sign in", "error", err)
	}
	listener, err := net.Listen("tcp", o.Listen)
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + listener.Addr().String(), listener: netutil.LimitListener(listener, maxConnections)}
	if o.Certificate != nil {
		s.URL = "https://" + listener.Addr().String()
		s.listener = tls.NewListener(s.listener, &tls.Config{
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return o.Certificate() },
		})
	}
	callers := &connections{open: map[net.Conn]*connection{}}
	s.http = &http.Server{
		ConnContext:       callers.opened,
		ConnState:         callers.changed,
		Handler:           newSite(o.Service, token, o.Health).handler(),
		MaxHeaderBytes:    16 << 10,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      2 * time.Minute,
		IdleTimeout:       time.Minute,
		ErrorLog:          slog.NewLogLogger(o.Log.Handler(), slog.LevelDebug), // anyone can cause these
	}
	return s, nil
}

// Serve answers until ctx ends.
func (s *Server) Serve(ctx context.Context) error { return httpserve.Until(ctx, s.http, s.listener) }
