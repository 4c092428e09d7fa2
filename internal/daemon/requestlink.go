package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/internal/service"
)

// How many requests may wait for their replies, and how many bytes of them for
// the disk. Further ones wait with the broker.
const (
	maxUnanswered     = 1024
	maxUndecidedBytes = 2 * protocol.MaxBytes
)

func (d *daemon) runRequestLink(ctx context.Context, served *service.Service) {
	g, options, topics := d.gateway, d.links.requests, d.Config.RequestTopics()
	retain := !d.links.hasCloud || d.Config.Cloud.Retain
	will := link.Message{Topic: topics.Status(), Payload: g.OfflineStatus(), QoS: 1, Retained: retain}
	// The embedded broker forgets its retained messages when the gateway stops.
	strays := &strays{gateway: g, topics: topics, due: retain && (d.links.hasCloud || d.links.embedded == nil), found: make(chan struct{}, 1)}
	options.Log, options.OnDown, options.Will = d.Log, g.RequestLinkDown, &will
	seen := &deliveries{unnoticed: options.KeepAlive + time.Minute}
	room := semaphore.NewWeighted(maxUndecidedBytes)
	talk := new(requestTalk)
	link.Run(ctx, options, func() link.Conversation {
		seen.nextConnection(talk.up, talk.down)
		talk = &requestTalk{
			daemon: d, service: served, topics: topics, will: will, retain: retain, strays: strays,
			seen: seen, room: room, taken: make(chan takenRequest, maxUnanswered), reads: make(chan api.Query, maxWaitingReads),
		}
		return talk
	})
}

// requestTalk carries requests in, and replies and statuses out.
type requestTalk struct {
	*daemon
	service *service.Service
	topics  api.Topics
	will    link.Message
	retain  bool
	strays  *strays
	seen    *deliveries
	room    *semaphore.Weighted
	taken   chan takenRequest // in order of arrival, which is the order of replies
	reads   chan api.Query

	up, down time.Time // of the connection
}

type takenRequest struct {
	delivery *delivery // nil for a message that is ignored
	arrival  arrival
	reply    <-chan api.Reply // for a first delivery
	query    *api.Query       // in place of all those, for a read
	ack      func()
}

func (t *requestTalk) Receive(ctx context.Context, m link.Incoming) {
	if t.strays.take(m) {
		return
	}
	request, err := t.take(ctx, m)
	if err != nil {
		return
	}
	select {
	case t.taken <- request:
	case <-ctx.Done():
	}
}

func (t *requestTalk) take(ctx context.Context, m link.Incoming) (takenRequest, error) {
	request := takenRequest{ack: m.Ack}
	verb, isRequest := cutTopic(m.Topic, t.topics.Request(""))
	if !isRequest {
		t.Log.Warn("ignored a message on a topic that is no request's; publish requests to "+t.topics.Request("VERB"), "topic", fmt.Sprintf("%.200s", m.Topic))
		return request, nil
	}
	if len(m.Payload) == 0 {
		return request, nil
	}
	if m.Retained {
		t.Log.Warn("ignored a retained request; publish requests without the retain flag", "topic", m.Topic)
		return request, nil
	}
	if protocol.IsRead(api.Verb(verb)) {
		request.query = new(protocol.ParseQuery(api.Verb(verb), m.Payload))
		return request, nil
	}
	size := int64(min(len(m.Payload), protocol.MaxBytes))
	if err := t.room.Acquire(ctx, size); err != nil {
		return request, err
	}
	request.delivery, request.arrival = t.seen.take(m)
	if request.arrival != firstDelivery {
		t.room.Release(size)
		return request, nil
	}
	// The room comes back with the decision and not with the reply, which may
	// wait for acknowledgements that are behind further requests.
	decision, reply := t.service.SubmitDelivered(request.delivery.stored(m.Duplicate), api.Verb(verb), m.Payload), make(chan api.Reply, 1)
	request.reply = reply
	go func(d *delivery) {
		decided := <-decision
		t.room.Release(size)
		d.decide(decided)
		reply <- decided
	}(request.delivery)
	return request, nil
}

// cutTopic gives what follows a prefix. RabbitMQ delivers each dot as a slash.
func cutTopic(topic, prefix string) (rest string, ok bool) {
	if rest, ok = strings.CutPrefix(topic, prefix); ok {
		return rest, true
	}
	return strings.CutPrefix(topic, strings.ReplaceAll(prefix, ".", "/"))
}

func (t *requestTalk) Serve(ctx context.Context, s *link.Session) error {
	t.up = time.Now()
	tasks, talking := errgroup.WithContext(ctx)
	out, last := t.links.outlet(s)
	tasks.Go(func() error { return out.Run(talking) })
	// Queued requests may arrive before the subscription is granted.
	tasks.Go(func() error { return t.answer(talking, s) })
	tasks.Go(func() error { return t.answerReads(talking, s) })
	tasks.Go(func() error {
		requests := &subscriptions{gateway: t.gateway, subject: requestsRefused, qos: 1}
		if err := requests.add(talking, s, t.topics.Request("#")); err != nil {
			return err
		}
		tasks.Go(func() error { return requests.retry(talking, s) })
		tasks.Go(func() error { return t.strays.search(talking, s) })
		t.gateway.RequestLinkUp()
		return t.publish(talking, s, out)
	})
	err := tasks.Wait()
	t.down = time.Now()

	// A clean disconnect cancels the will, so say it here.
	goodbye, cancel := context.WithTimeout(context.WithoutCancel(ctx), link.RetainedGap+time.Second)
	defer cancel()
	_ = last(goodbye, t.will) // if this fails, the broker sends the will
	return err
}

// answer replies to each request, and only then acknowledges it.
func (t *requestTalk) answer(ctx context.Context, s *link.Session) error {
	for {
		request, err := receive(ctx, t.taken)
		if err != nil {
			return err
		}
		if d := request.delivery; d != nil {
			if err := t.reply(ctx, s, request); err != nil {
				return err
			}
			d.ackedAt = time.Now()
		}
		if request.query != nil {
			if err := t.queueRead(ctx, s, *request.query); err != nil {
				return err
			}
		}
		request.ack()
	}
}

func (t *requestTalk) reply(ctx context.Context, s *link.Session, request takenRequest) error {
	switch request.arrival {
	case sameConnection:
		return nil
	case newConnection:
		if _, err := receive(ctx, request.delivery.decided); err != nil {
			return err
		}
		return t.send(ctx, s, request.delivery.repeat)
	}
	reply, err := receive(ctx, request.reply)
	if err != nil {
		return err
	}
	if !reply.OK {
		t.Log.Warn("refused a request", "verb", reply.Verb, "request_id", reply.RequestID, "code", reply.Error.Code, "error", reply.Error)
	}
	return t.send(ctx, s, reply)
}

func (t *requestTalk) send(ctx context.Context, s *link.Session, reply api.Reply) error {
	for page := range t.gateway.Pages(reply) {
		payload, err := json.Marshal(page)
		if err == nil && page.Page != nil {
			err = t.waitRoom(ctx, s)
		}
		if err == nil {
			err = s.Publish(ctx, link.Message{Topic: t.topics.Reply(), Payload: payload, QoS: 1})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// waitRoom gives up once no more requests can be taken, since the
// acknowledgements that make room may be behind them.
func (t *requestTalk) waitRoom(ctx context.Context, s *link.Session) error {
	for len(t.taken) < cap(t.taken) {
		briefly, cancel := context.WithTimeout(ctx, time.Second)
		err := s.WaitRoom(briefly)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
	}
	return nil
}

func (t *requestTalk) publish(ctx context.Context, s *link.Session, out outlet) error {
	for {
		if err := s.WaitRoom(ctx); err != nil {
			return err
		}
		m, err := t.gateway.NextPublication(ctx)
		if err == nil {
			err = out.Publish(ctx, link.Message{Topic: m.Topic, Payload: m.Payload, QoS: 1, Retained: m.Retained && t.retain})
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
