package web

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	// maxConnections leaves file descriptors and memory for switching, whatever callers do.
	maxConnections = 256
	// crowdedIdle is how long a connection may do nothing while every place is taken.
	crowdedIdle = time.Second
)

// connections makes room when every place is taken, by closing those that are
// not serving a caller who has the token or is signed in.
type connections struct {
	mu       sync.Mutex
	open     map[net.Conn]*connection
	sweeping bool
}

type connection struct {
	of        *connections
	idleSince time.Time // zero while it is kept
}

type connectionKey struct{}

// opened is the server's ConnContext.
func (cs *connections) opened(ctx context.Context, conn net.Conn) context.Context {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c := &connection{of: cs, idleSince: time.Now()}
	cs.open[conn] = c
	if len(cs.open) >= maxConnections && !cs.sweeping {
		cs.sweeping = true
		go cs.sweepWhileFull()
	}
	return context.WithValue(ctx, connectionKey{}, c)
}

// changed is the server's ConnState.
func (cs *connections) changed(conn net.Conn, state http.ConnState) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	switch c := cs.open[conn]; {
	case state == http.StateClosed:
		delete(cs.open, conn)
	case state == http.StateIdle && c != nil && c.idleSince.IsZero():
		c.idleSince = time.Now()
	}
}

func (cs *connections) sweepWhileFull() {
	for cs.sweep() {
		time.Sleep(crowdedIdle / 4)
	}
}

func (cs *connections) sweep() (stillFull bool) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if len(cs.open) >= maxConnections {
		for conn, c := range cs.open {
			if !c.idleSince.IsZero() && time.Since(c.idleSince) >= crowdedIdle {
				delete(cs.open, conn)
				cut(conn)
			}
		}
	}
	cs.sweeping = len(cs.open) >= maxConnections
	return cs.sweeping
}

// cut skips TLS's farewell, which would wait for a caller that does not read.
func cut(conn net.Conn) {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	conn.Close()
}

// keepConnection spares a request's connection until its answer has been sent.
func keepConnection(r *http.Request) {
	if c, ok := r.Context().Value(connectionKey{}).(*connection); ok {
		c.of.mu.Lock()
		defer c.of.mu.Unlock()
		c.idleSince = time.Time{}
	}
}
