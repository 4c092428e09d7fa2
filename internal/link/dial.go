package link

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tapwheel/tapwheel/words"
)

// dial goes straight to the broker. Paho's own dialer obeys the proxy
// variables, even for loopback, and does not bound a TLS handshake.
func (u URL) dial(ctx context.Context, c Credentials) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, networkTimeout)
	defer cancel()
	var dialer interface {
		DialContext(ctx context.Context, network, address string) (net.Conn, error)
	} = &net.Dialer{}
	if u.UsesTLS() {
		dialer = &tls.Dialer{Config: c.tlsConfig(u.host)}
	}
	conn, err := dialer.DialContext(ctx, "tcp", u.hostPort())
	if err != nil || !transports[u.scheme].webSocket {
		return conn, err
	}
	return upgrade(ctx, conn, u)
}

func (c Credentials) tlsConfig(host string) *tls.Config {
	config := &tls.Config{ServerName: host, RootCAs: c.Authorities, NextProtos: c.ALPN}
	if c.Certificate != nil {
		// Go would withhold a certificate whose issuer the broker does not
		// list, and the broker would then complain that there is none.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return c.Certificate, nil }
	}
	return config
}

func upgrade(ctx context.Context, conn net.Conn, u URL) (net.Conn, error) {
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	dialled := func(context.Context, string, string) (net.Conn, error) { return conn, nil }
	dialer := websocket.Dialer{NetDialContext: dialled, NetDialTLSContext: dialled, Subprotocols: []string{"mqtt"}}
	frames, response, err := dialer.DialContext(ctx, u.String(), nil)
	if response != nil {
		response.Body.Close()
	}
	if err == nil {
		return &webSocket{Conn: conn, frames: frames}, nil
	}
	conn.Close()
	switch {
	case errors.Is(err, websocket.ErrBadHandshake):
		return nil, words.Say("link.websocket", response.StatusCode)
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	return nil, err
}

// webSocket is a stream of bytes over binary frames. It holds no whole frame.
type webSocket struct {
	net.Conn
	frames  *websocket.Conn
	frame   io.Reader // nil between frames
	writing sync.Mutex
}

func (w *webSocket) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		if w.frame == nil {
			if _, w.frame, err = w.frames.NextReader(); err != nil {
				return 0, err
			}
		}
		if n, err = w.frame.Read(p); errors.Is(err, io.EOF) {
			w.frame, err = nil, nil
		}
	}
	return n, err
}

func (w *webSocket) Write(p []byte) (int, error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	_ = w.frames.SetWriteDeadline(time.Now().Add(networkTimeout)) // only stores it
	if err := w.frames.WriteMessage(websocket.BinaryMessage, p); err != nil {
		return 0, err
	}
	return len(p), nil
}
