package main

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/tapwheel/tapwheel/bench/wire"
)

// pipeline is the most requests that are left unanswered.
const pipeline = 1000

// backend sends requests with ids, and insists that each one changes something.
type backend struct {
	client         *wire.Client
	replies        chan []byte
	sent, answered int
}

func (r *rig) connectBackend() (b *backend, err error) {
	if err := r.awaitMetrics("the request link", func(m metrics) bool { return m[`link_up{link="requests"}`] == 1 }); err != nil {
		return nil, err
	}
	b = &backend{replies: make(chan []byte, pipeline)}
	b.client, err = wire.Dial(r.address, "backend", 1, []string{prefix + "/reply"}, func(_ *wire.Client, m wire.Message) {
		b.replies <- append([]byte(nil), m.Payload...)
	})
	if err != nil {
		return nil, err
	}
	r.closers = append(r.closers, b.client.Close)
	return b, nil
}

func requestID(n int) string { return "request-" + strconv.Itoa(n) }

// send queues a request with the given keys, once the pipeline has room.
func (b *backend) send(verb, keys string) error {
	if err := b.drainTo(pipeline - 1); err != nil {
		return err
	}
	b.client.Publish(prefix+"/request/"+verb, 1, fmt.Appendf(nil, `{"request_id":%q,%s}`, requestID(b.sent), keys))
	b.sent++
	return nil
}

// ask sends a request and waits for its reply.
func (b *backend) ask(verb, keys string) error {
	if err := b.send(verb, keys); err != nil {
		return err
	}
	return b.drainTo(0)
}

// drainTo takes replies until no more than so many are outstanding.
func (b *backend) drainTo(outstanding int) error {
	for ; b.sent-b.answered > outstanding; b.answered++ {
		if len(b.replies) == 0 {
			if err := b.client.Flush(); err != nil {
				return err
			}
		}
		select {
		case payload := <-b.replies:
			var reply struct {
				RequestID string `json:"request_id"`
				OK        bool
				Changed   int
			}
			if json.Unmarshal(payload, &reply) != nil || !reply.OK || reply.Changed == 0 || reply.RequestID != requestID(b.answered) {
				return fmt.Errorf("%s got the reply %.300s", requestID(b.answered), payload)
			}
		case <-time.After(patience):
			return fmt.Errorf("%s got no reply", requestID(b.answered))
		}
	}
	return nil
}
