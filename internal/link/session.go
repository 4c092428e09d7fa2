package link

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
)

const (
	// Both fit within the quotas of hosted brokers.
	window              = 64
	filtersPerSubscribe = 8

	ackTimeout = 30 * time.Second
)

var errNoAck = errors.New("the broker stopped acknowledging")

// Session is one live connection. It is safe for concurrent use, and its
// methods return as soon as their context ends or the connection is lost.
type Session struct {
	alive  context.Context
	lose   func(error)
	client mqtt.Client
	wire   *wire
	pace   *pace
	turn   chan struct{} // held while paho is taking a packet

	mu      sync.Mutex
	pending []sent // oldest first
}

type sent struct {
	token mqtt.Token
	at    time.Time
}

func newSession(alive context.Context, client mqtt.Client, w *wire, p *pace) *Session {
	return &Session{alive: alive, lose: w.lose, client: client, wire: w, pace: p, turn: make(chan struct{}, 1)}
}

// Subscribe returns once the broker has granted every filter.
func (s *Session) Subscribe(ctx context.Context, qos byte, filters ...string) error {
	for _, filter := range filters {
		if err := checkFilter(filter, qos); err != nil {
			return err
		}
	}
	for batch := range slices.Chunk(filters, filtersPerSubscribe) {
		wanted := make(map[string]byte, len(batch))
		for _, filter := range batch {
			wanted[filter] = qos
		}
		var token mqtt.Token
		if err := s.handOver(ctx, func() { token = s.client.SubscribeMultiple(wanted, nil) }); err != nil {
			return err
		}
		if err := s.await(ctx, sent{token, time.Now()}); err != nil {
			return err
		}
		for filter, granted := range token.(*mqtt.SubscribeToken).Result() {
			if granted > 2 {
				return fmt.Errorf("the broker refused a subscription to %q; check its access rules", filter)
			}
		}
	}
	return nil
}

// Publish sends m after all earlier messages. It waits for the publish rate,
// but not for the acknowledgement. The caller must not change the payload
// afterwards. If ctx ends during the call, m may still be sent.
func (s *Session) Publish(ctx context.Context, m Message) error {
	if err := checkTopic(m.Topic, m.QoS); err != nil {
		return err
	}
	s.pace.wait(ctx, s.alive)
	return s.handOver(ctx, func() {
		token := s.client.Publish(m.Topic, m.QoS, m.Retained, m.Payload)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.pending = append(s.pending, sent{token, time.Now()})
		s.prune()
	})
}

// WaitRoom blocks while too many publishes are unacknowledged. Bulk senders
// call it before building each message. Replies do not, because the
// acknowledgements may be queued behind the requests that await them.
func (s *Session) WaitRoom(ctx context.Context) error {
	for {
		s.mu.Lock()
		s.prune()
		if len(s.pending) < window {
			s.mu.Unlock()
			return s.ended(ctx)
		}
		oldest := s.pending[0]
		s.mu.Unlock()
		if err := s.await(ctx, oldest); err != nil {
			return err
		}
	}
}

// Flush waits until every earlier publish is acknowledged or, at QoS 0, written.
func (s *Session) Flush(ctx context.Context) error {
	s.mu.Lock()
	pending := slices.Clone(s.pending)
	s.mu.Unlock()
	for _, p := range pending {
		if err := s.await(ctx, p); err != nil {
			return err
		}
	}
	return context.Cause(s.alive)
}

// handOver runs send, a call into paho, in its turn. Such a call can block
// for the whole write timeout, even after the connection is lost.
func (s *Session) handOver(ctx context.Context, send func()) error {
	if err := s.ended(ctx); err != nil {
		return err
	}
	select {
	case s.turn <- struct{}{}:
	case <-ctx.Done():
		return s.ended(ctx)
	case <-s.alive.Done():
		return s.ended(ctx)
	}
	done := make(chan struct{})
	go func() {
		send()
		<-s.turn
		close(done)
	}()
	select {
	case <-done:
		return context.Cause(s.alive)
	case <-ctx.Done():
	case <-s.alive.Done():
	}
	return s.ended(ctx)
}

// await waits for the broker's answer. Without one the connection is dropped.
func (s *Session) await(ctx context.Context, p sent) error {
	for !s.settled(p) && s.alive.Err() == nil {
		select {
		case <-p.token.Done():
		case <-time.After(time.Until(s.wire.answerDue(p.at))):
		case <-s.alive.Done():
		case <-ctx.Done():
			return s.ended(ctx)
		}
	}
	return context.Cause(s.alive)
}

// settled reports whether p is over, and drops the connection if it failed.
func (s *Session) settled(p sent) bool {
	select {
	case <-p.token.Done():
		if err := p.token.Error(); err != nil {
			s.lose(plainCause(err))
		}
		return true
	default:
		if !time.Now().Before(s.wire.answerDue(p.at)) {
			s.lose(errNoAck)
		}
		return false
	}
}

func (s *Session) prune() {
	for len(s.pending) > 0 && s.settled(s.pending[0]) {
		s.pending[0] = sent{}
		s.pending = s.pending[1:]
	}
}

func (s *Session) ended(ctx context.Context) error {
	if s.alive.Err() != nil {
		return context.Cause(s.alive)
	}
	return ctx.Err()
}
