// Package fleet reads the statuses that gateways leave on a broker.
package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/wake"
)

const (
	// MQTT does not mark the last retained message. This long without a new
	// gateway stands in for that.
	quiet = 500 * time.Millisecond
	// readTimeout bounds one connection, whatever the broker sends.
	readTimeout = 20 * time.Second
	// AWS IoT allows a connection 50 subscriptions.
	idsPerConnection = 48
	maxGateways      = 100_000
)

var (
	errTooSlow = fmt.Errorf("the statuses had not all come after %s; name the gateways that you want", readTimeout)
	errTooMany = fmt.Errorf("there are over %d statuses; name the gateways that you want", maxGateways)
)

// Read gives the named gateways or, with no ids, all that have a status,
// sorted by id. It tries each URL once. From via it takes only the URLs and
// the credentials, so it never disturbs the gateway whose link that is.
func Read(ctx context.Context, via link.Options, layout Layout, ids []string) ([]Gateway, error) {
	batches := [][]string{nil}
	if len(ids) > 0 {
		batches = slices.Collect(slices.Chunk(slices.Compact(slices.Sorted(slices.Values(ids))), idsPerConnection))
	}
	all := []Gateway{}
	for _, batch := range batches {
		found, err := readOnce(ctx, via, layout, batch)
		if err != nil {
			return nil, err
		}
		if batch == nil {
			batch = slices.Sorted(maps.Keys(found))
		}
		for _, id := range batch {
			g, ok := found[id]
			if !ok {
				g = Gateway{ID: id, Problem: NoStatus}
			}
			all = append(all, g)
		}
	}
	return all, nil
}

func readOnce(ctx context.Context, via link.Options, layout Layout, ids []string) (map[string]Gateway, error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	var found map[string]Gateway
	var failures []error
	link.Run(running, link.Options{
		URLs: via.URLs, Credentials: via.Credentials,
		// Not "tapwheel-", with which every gateway's default id starts.
		ClientID: "fleet" + rand.Text()[:18],
		OnDown: func(err error) {
			if failures = append(failures, err); len(failures) >= len(via.URLs) {
				stop()
			}
		},
	}, func() link.Conversation {
		r := &reader{layout: layout, ids: ids, found: map[string]Gateway{}, grew: make(chan struct{}, 1)}
		r.done = func() { found = r.found; stop() }
		return r
	})
	switch {
	case found != nil:
		return found, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(via.URLs) == 1:
		return nil, fmt.Errorf("cannot read from the broker at %s: %w", via.URLs[0], failures[0])
	}
	return nil, fmt.Errorf("cannot read from any broker:\n%w", errors.Join(failures...))
}

// reader collects statuses over one connection.
type reader struct {
	layout Layout
	ids    []string // nil for all
	done   func()
	grew   chan struct{}

	mu    sync.Mutex
	found map[string]Gateway
}

func (r *reader) Receive(_ context.Context, m link.Incoming) {
	m.Ack()
	id, isStatus := r.layout.gatewayOf(m.Topic)
	if !isStatus || devices.CheckName(id) != nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(m.Payload) == 0 {
		delete(r.found, id)
		return
	}
	_, known := r.found[id]
	if known || len(r.found) <= maxGateways {
		r.found[id] = parse(id, m.Payload)
	}
	if !known {
		wake.Raise(r.grew)
	}
}

func (r *reader) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.found)
}

// Serve subscribes again until that brings no new gateway: a nats-server that
// is still loading its retained messages gives a subscriber only some, or none.
func (r *reader) Serve(ctx context.Context, s *link.Session) error {
	ctx, cancel := context.WithTimeoutCause(ctx, readTimeout, errTooSlow)
	defer cancel()
	filters := []string{r.layout.topicOf("+")}
	if r.ids != nil {
		filters = nil
		for _, id := range r.ids {
			filters = append(filters, r.layout.topicOf(id))
		}
	}
	for round := 1; !r.hasAllNamed(); round++ {
		before := r.count()
		// At QoS 1, Mosquitto drops retained messages past its queue's limit.
		if err := s.Subscribe(ctx, 0, filters...); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		if err := r.awaitQuiet(ctx); err != nil {
			return err
		}
		if round > 1 && r.count() == before {
			break
		}
	}
	r.done()
	return nil
}

func (r *reader) hasAllNamed() bool { return r.ids != nil && r.count() >= len(r.ids) }

func (r *reader) awaitQuiet(ctx context.Context) error {
	for !r.hasAllNamed() {
		if r.count() > maxGateways {
			return errTooMany
		}
		select {
		case <-r.grew:
		case <-time.After(quiet):
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}
