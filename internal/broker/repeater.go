package broker

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/wake"
)

const (
	// repeatDelay puts a repeat behind the retained messages that a subscriber
	// was given, and spaces the repeats when many arrive.
	repeatDelay = 250 * time.Millisecond
	// recentFor is the least time for which a retained message can be repeated.
	recentFor = 3 * time.Second
)

// Publisher is one connection of the gateway's, such as a [link.Session].
type Publisher interface {
	Publish(context.Context, link.Message) error
	WaitRoom(context.Context) error
}

// Repeater makes up for nats-server missing a retained message when a client
// subscribes while it is being stored. After each new subscription it publishes
// again what that may have missed: recent messages, and the gateway's status.
type Repeater struct {
	to     Publisher
	status string // its subject; "" at another broker, where nothing is repeated

	// publishing keeps a repeat from overtaking a newer message on its topic.
	publishing      sync.Mutex
	recent, earlier map[string]link.Message // by subject

	mu         sync.Mutex
	subscribed map[string]bool
	wake       chan struct{}
}

// NewRepeater replaces the broker's earlier one. With a nil broker, the
// Repeater only passes messages on.
func NewRepeater(b *Broker, to Publisher) *Repeater {
	r := &Repeater{to: to, recent: map[string]link.Message{}, subscribed: map[string]bool{}, wake: make(chan struct{}, 1)}
	if b != nil {
		r.status = subject(b.prefix.Status())
		b.repeater.Store(r)
	}
	return r
}

// Publish sends m. Every retained message of the connection must go this way.
func (r *Repeater) Publish(ctx context.Context, m link.Message) error {
	if r.status == "" || !m.Retained {
		return r.to.Publish(ctx, m)
	}
	r.publishing.Lock()
	defer r.publishing.Unlock()
	r.recent[subject(m.Topic)] = m
	return r.to.Publish(ctx, m)
}

// Run repeats until ctx ends or a publish fails.
func (r *Repeater) Run(ctx context.Context) error {
	for aged := time.Now(); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(recentFor):
		case <-r.wake:
			if err := r.repeat(ctx); err != nil {
				return err
			}
		}
		if time.Since(aged) >= recentFor {
			aged = time.Now()
			r.age()
		}
	}
}

func (r *Repeater) noteSubscriptions(subjects []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, filter := range subjects {
		r.subscribed[filter] = true
	}
	wake.Raise(r.wake)
}

func (r *Repeater) repeat(ctx context.Context) error {
	r.mu.Lock()
	filters := slices.Collect(maps.Keys(r.subscribed))
	clear(r.subscribed)
	r.mu.Unlock()
	if err := wake.Sleep(ctx, repeatDelay, nil); err != nil {
		return err
	}
	for _, missed := range r.matching(filters) {
		if err := r.to.WaitRoom(ctx); err != nil {
			return err
		}
		if err := r.publishLatest(ctx, missed); err != nil {
			return err
		}
	}
	return nil
}

// matching lists the subjects to repeat, the gateway's status first.
func (r *Repeater) matching(filters []string) []string {
	r.publishing.Lock()
	defer r.publishing.Unlock()
	found := map[string]bool{}
	for _, sent := range []map[string]link.Message{r.recent, r.earlier} {
		for _, filter := range filters {
			if _, exact := sent[filter]; exact {
				found[filter] = true
			}
			if server.IsValidLiteralSubject(filter) {
				continue
			}
			for candidate := range sent {
				if server.SubjectMatchesFilter(candidate, filter) {
					found[candidate] = true
				}
			}
		}
	}
	var first []string
	if found[r.status] {
		first = append(first, r.status)
		delete(found, r.status)
	}
	return slices.AppendSeq(first, maps.Keys(found))
}

func (r *Repeater) publishLatest(ctx context.Context, subject string) error {
	r.publishing.Lock()
	defer r.publishing.Unlock()
	m, isRecent := r.recent[subject]
	if !isRecent {
		m = r.earlier[subject]
	}
	return r.to.Publish(ctx, m)
}

// age forgets the older half of the messages, but never the gateway's status.
func (r *Repeater) age() {
	r.publishing.Lock()
	defer r.publishing.Unlock()
	r.earlier, r.recent = r.recent, map[string]link.Message{}
	if status, sent := r.earlier[r.status]; sent {
		r.recent[r.status] = status
	}
}
