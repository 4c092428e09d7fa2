package link

import (
	"context"
	"sync"
	"time"

	"github.com/tapwheel/tapwheel/internal/wake"
)

// RetainedGap is the least time between two retained publishes on one topic that AWS IoT allows.
const RetainedGap = time.Second

// Spacer keeps the retained messages of each topic RetainedGap apart. The
// last one wins, and no topic waits for another.
type Spacer struct {
	publish func(context.Context, Message) error
	wake    chan struct{}

	mu      sync.Mutex // held while publishing, so that a held message never follows a newer one
	resting map[string]*rest
	rests   []*rest // in order of their ends
}

// rest is the gap after one publish.
type rest struct {
	topic string
	end   time.Time
	held  *Message
}

// NewSpacer serves one connection.
func NewSpacer(publish func(context.Context, Message) error) *Spacer {
	return &Spacer{publish: publish, wake: make(chan struct{}, 1), resting: map[string]*rest{}}
}

// Publish sends m, or leaves it for Run. An empty message clears its topic, and
// no later connection would repeat that, so it is treated as by PublishLast.
func (s *Spacer) Publish(ctx context.Context, m Message) error {
	switch {
	case !m.Retained:
		return s.publish(ctx, m)
	case len(m.Payload) == 0:
		return s.PublishLast(ctx, m)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.resting[m.Topic]; r != nil {
		r.held = &m
		return nil
	}
	return s.send(ctx, m)
}

// PublishLast waits out the gap of m's topic, and sends m in place of what is held. It does not need Run.
func (s *Spacer) PublishLast(ctx context.Context, m Message) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.resting[m.Topic]; r != nil {
		r.held = nil
		if err := wake.Sleep(ctx, time.Until(r.end), nil); err != nil {
			return err
		}
	}
	return s.send(ctx, m)
}

func (s *Spacer) send(ctx context.Context, m Message) error {
	if err := s.publish(ctx, m); err != nil || !m.Retained {
		return err
	}
	r := &rest{topic: m.Topic, end: time.Now().Add(RetainedGap)}
	s.resting[m.Topic], s.rests = r, append(s.rests, r)
	wake.Raise(s.wake)
	return nil
}

// Run sends held messages until ctx ends or a publish fails.
func (s *Spacer) Run(ctx context.Context) error {
	for wake.Await(ctx, s.wake) {
		for r := s.takeRest(); r != nil; r = s.takeRest() {
			if err := s.finish(ctx, r); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (s *Spacer) takeRest() (r *rest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.rests) > 0 {
		r, s.rests[0], s.rests = s.rests[0], nil, s.rests[1:]
	}
	return r
}

func (s *Spacer) finish(ctx context.Context, r *rest) error {
	if err := wake.Sleep(ctx, time.Until(r.end), nil); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.resting[r.topic] == r {
		delete(s.resting, r.topic)
	}
	if r.held == nil {
		return nil
	}
	return s.send(ctx, *r.held)
}
