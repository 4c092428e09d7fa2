package daemon

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/protocol"
)

// How many requests, and bytes of them, may wait for the disk. Further ones
// wait with the broker.
const (
	maxUnanswered      = 1024
	maxUnansweredBytes = 2 * protocol.MaxBytes
)

func runRequestLink(ctx context.Context, o Options, options link.Options, g *gateway.Gateway) {
	prefix := o.Config.Prefix()
	will := link.Message{Topic: prefix + "/status", Payload: g.OfflineStatus(), QoS: 1, Retained: true}
	options.Log, options.OnDown, options.Will = o.Log, g.RequestLinkDown, &will
	link.Run(ctx, options, func() link.Conversation {
		return &requestTalk{
			gateway: g, log: o.Log, prefix: prefix, will: will,
			taken: make(chan takenRequest, maxUnanswered), room: semaphore.NewWeighted(maxUnansweredBytes),
		}
	})
}

// requestTalk carries requests in, and replies and statuses out.
type requestTalk struct {
	gateway *gateway.Gateway
	log     *slog.Logger
	prefix  string
	will    link.Message
	taken   chan takenRequest // in order of arrival, which is the order of replies
	room    *semaphore.Weighted
}

type takenRequest struct {
	reply <-chan gateway.Reply // nil for a message that is ignored
	ack   func()
	size  int64
}

func (t *requestTalk) Receive(ctx context.Context, m link.Incoming) {
	size := int64(min(len(m.Payload), protocol.MaxBytes))
	if t.room.Acquire(ctx, size) != nil {
		return
	}
	select {
	case t.taken <- takenRequest{t.submit(m.Message), m.Ack, size}:
	case <-ctx.Done():
	}
}

func (t *requestTalk) submit(m link.Message) <-chan gateway.Reply {
	verb, isRequest := strings.CutPrefix(m.Topic, t.prefix+"/request/")
	if !isRequest || len(m.Payload) == 0 {
		return nil
	}
	if m.Retained {
		t.log.Warn("ignored a retained request; publish requests without the retain flag", "topic", m.Topic)
		return nil
	}
	request, refusal := protocol.ParseQueued(gateway.Verb(verb), m.Payload)
	if refusal == nil {
		request.Source = gateway.SourceMQTT
		return t.gateway.Submit(request)
	}
	reply := make(chan gateway.Reply, 1)
	reply <- request.Refuse(refusal)
	return reply
}

func (t *requestTalk) Serve(ctx context.Context, s *link.Session) error {
	tasks, talking := errgroup.WithContext(ctx)
	// Queued requests may arrive before the subscription is granted.
	tasks.Go(func() error { return t.answer(talking, s) })
	tasks.Go(func() error {
		if err := s.Subscribe(talking, 1, t.prefix+"/request/#"); err != nil {
			return err
		}
		t.gateway.RequestLinkUp()
		return t.publish(talking, s)
	})
	err := tasks.Wait()

	// A clean disconnect cancels the will, so say it here.
	goodbye, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = s.Publish(goodbye, t.will) // if this fails, the broker sends the will
	return err
}

// answer replies to each request, and only then acknowledges it.
func (t *requestTalk) answer(ctx context.Context, s *link.Session) error {
	for {
		request, err := receive(ctx, t.taken)
		if err == nil && request.reply != nil {
			err = t.reply(ctx, s, request.reply)
		}
		if err != nil {
			return err
		}
		request.ack()
		t.room.Release(request.size)
	}
}

func (t *requestTalk) reply(ctx context.Context, s *link.Session, pending <-chan gateway.Reply) error {
	reply, err := receive(ctx, pending)
	if err != nil {
		return err
	}
	if !reply.OK {
		t.log.Warn("refused a request", "verb", reply.Verb, "request_id", reply.RequestID, "code", reply.Error.Code, "error", reply.Error)
	}
	for page := range t.gateway.Pages(reply) {
		payload, err := json.Marshal(page)
		if err == nil && page.Page != nil {
			err = s.WaitRoom(ctx)
		}
		if err == nil {
			err = s.Publish(ctx, link.Message{Topic: t.prefix + "/reply", Payload: payload, QoS: 1})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *requestTalk) publish(ctx context.Context, s *link.Session) error {
	for {
		if err := s.WaitRoom(ctx); err != nil {
			return err
		}
		m, err := t.gateway.NextPublication(ctx)
		if err == nil {
			err = s.Publish(ctx, link.Message{Topic: m.Topic, Payload: m.Payload, QoS: 1, Retained: m.Retained})
		}
		if err == nil && m.Receipt != 0 {
			if err = s.Flush(ctx); err == nil {
				t.gateway.Delivered(m.Receipt)
			}
		}
		if err != nil {
			return err
		}
	}
}

func receive[T any](ctx context.Context, from <-chan T) (value T, err error) {
	select {
	case value = <-from:
		return value, nil
	case <-ctx.Done():
		return value, ctx.Err()
	}
}
