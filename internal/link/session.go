package link

import (
	"context"
	"fmt"
	"slices"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"github.com/tapwheel/tapwheel/internal/wake"
	"github.com/tapwheel/tapwheel/words"
)

const (
	// Both fit within the quotas of hosted brokers.
	defaultWindow       = 64
	filtersPerSubscribe = 8

	ackTimeout = 30 * time.Second
)

var errNoAck = words.Say("link.no_ack")

// Session is one live connection. It is safe for concurrent use, and its
// methods return as soon as their context ends or the connection is lost.
type Session struct {
	alive  context.Context
	client mqtt.Client
	wire   *wire
	pace   *pace
	window uint64
	topics topicRules
}

// Subscribe returns once the broker has granted every filter.
func (s *Session) Subscribe(ctx context.Context, qos byte, filters ...string) error {
	refused, err := s.TrySubscribe(ctx, qos, filters...)
	if len(refused) > 0 {
		return fmt.Errorf("the broker refused a subscription to %q; check its access rules", refused[0])
	}
	return err
}

// TrySubscribe asks for every filter, and gives those that the broker refused or
// would hang up on. A refusal leaves the session usable.
func (s *Session) TrySubscribe(ctx context.Context, qos byte, filters ...string) (refused []string, err error) {
	var valid []string
	for _, filter := range filters {
		if s.topics.checkFilter(filter, qos) == nil {
			valid = append(valid, filter)
		} else {
			refused = append(refused, filter)
		}
	}
	for batch := range slices.Chunk(valid, filtersPerSubscribe) {
		wanted := make(map[string]byte, len(batch))
		for _, filter := range batch {
			wanted[filter] = qos
		}
		token, err := s.ask(ctx, func() mqtt.Token { return s.client.SubscribeMultiple(wanted, nil) })
		if err != nil {
			return nil, err
		}
		granted := token.(*mqtt.SubscribeToken).Result()
		for _, filter := range batch {
			if granted[filter] > 2 {
				refused = append(refused, filter)
			}
		}
	}
	return refused, nil
}

// Unsubscribe returns once the broker has ended a subscription.
func (s *Session) Unsubscribe(ctx context.Context, filter string) error {
	_, err := s.ask(ctx, func() mqtt.Token { return s.client.Unsubscribe(filter) })
	return err
}

// ask has paho send a packet, and waits for the answer.
func (s *Session) ask(ctx context.Context, send func() mqtt.Token) (mqtt.Token, error) {
	// The call can block for the whole write timeout, even after the connection is lost.
	var token mqtt.Token
	taken, sentAt := make(chan struct{}), time.Now()
	go func() {
		defer close(taken)
		token = send()
	}()
	if err := s.await(ctx, taken, sentAt); err != nil {
		return nil, err
	}
	if err := s.await(ctx, token.Done(), sentAt); err != nil {
		return nil, err
	}
	if err := token.Error(); err != nil {
		s.wire.lose(plainCause(err))
		return nil, context.Cause(s.alive)
	}
	return token, nil
}

// Publish sends m after all earlier messages. It waits for the publish rate and
// for a socket that is behind, but not for the acknowledgement.
func (s *Session) Publish(ctx context.Context, m Message) error {
	if err := s.topics.checkTopic(m.Topic, m.QoS); err != nil {
		return err
	}
	s.pace.wait(ctx, s.alive)
	if err := s.until(ctx, func(p progress) bool { return p.buffered < maxBuffered && p.sent-p.acked < firstID/2 }); err != nil {
		return err
	}
	return s.wire.out.publish(m)
}

// WaitRoom blocks while too many publishes are unacknowledged. Bulk senders
// call it before building each message. Replies do not, because the
// acknowledgements may be queued behind the requests that await them.
func (s *Session) WaitRoom(ctx context.Context) error {
	limit := s.window
	return s.until(ctx, func(p progress) bool {
		if p.sent-p.acked >= limit {
			limit = (s.window + 1) / 2 // so that the next publishes share a write, and do not each follow an acknowledgement
			return false
		}
		return p.buffered < maxBuffered
	})
}

// Flush waits until every earlier publish is acknowledged or, at QoS 0, written.
func (s *Session) Flush(ctx context.Context) error {
	earlier := s.wire.out.soFar()
	return s.until(ctx, func(p progress) bool { return p.written >= earlier.queued && p.acked >= earlier.sent })
}

func (s *Session) until(ctx context.Context, reached func(progress) bool) error {
	for {
		changed, oldest := s.wire.out.check(reached)
		if changed == nil {
			s.checkOverdue(oldest)
			return s.ended(ctx)
		}
		if err := s.await(ctx, changed, oldest); err != nil {
			return err
		}
	}
}

// await waits for done. It drops the connection if the answer to a packet sent at sentAt, unless that is zero, is overdue.
func (s *Session) await(ctx context.Context, done <-chan struct{}, sentAt time.Time) error {
	for s.ended(ctx) == nil {
		var overdue <-chan time.Time
		if !sentAt.IsZero() {
			overdue = time.After(time.Until(s.wire.answerDue(sentAt)))
		}
		select {
		case <-done:
			return context.Cause(s.alive)
		case <-overdue:
			s.checkOverdue(sentAt)
		case <-s.alive.Done():
		case <-ctx.Done():
		}
	}
	return s.ended(ctx)
}

// watchAcknowledgements notices an overdue one while nobody waits for it. It
// runs until the connection ends, and costs a publish nothing.
func (s *Session) watchAcknowledgements() {
	for s.alive.Err() == nil {
		_, oldest := s.wire.out.check(func(progress) bool { return true })
		s.checkOverdue(oldest)
		wait := ackTimeout // no later publish is overdue sooner
		if !oldest.IsZero() {
			wait = time.Until(s.wire.answerDue(oldest))
		}
		_ = wake.Sleep(s.alive, wait, nil)
	}
}

func (s *Session) checkOverdue(sentAt time.Time) {
	if !sentAt.IsZero() && time.Until(s.wire.answerDue(sentAt)) <= 0 {
		s.wire.lose(errNoAck)
	}
}

func (s *Session) ended(ctx context.Context) error {
	if s.alive.Err() != nil {
		return context.Cause(s.alive)
	}
	return ctx.Err()
}
