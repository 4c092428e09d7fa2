// Package simdevice imitates dispensers, over real MQTT.
package simdevice

import (
	"context"
	"crypto/rand"
	"encoding/json"

	"github.com/tapwheel/tapwheel/internal/link"
)

// Native is a dispenser that speaks tapwheel's own messages.
type Native struct {
	BrokerURL string
	// Topic is the start of its topics: tapwheel/<gateway>/devices/<id>.
	Topic string
	// Switched hears of each change of its relay.
	Switched func(on bool)

	on bool
}

// Run keeps the dispenser connected until ctx ends.
func (n *Native) Run(ctx context.Context) {
	options := link.Options{URLs: []string{n.BrokerURL}, ClientID: "sim-" + rand.Text(), Will: new(n.message("online", "false"))}
	link.Run(ctx, options, func() link.Conversation { return nativeTalk{n, make(chan string)} })
}

func (n *Native) message(topic, payload string) link.Message {
	return link.Message{Topic: n.Topic + "/" + topic, Payload: []byte(payload), Retained: topic == "online"}
}

type nativeTalk struct {
	*Native
	commands chan string
}

func (t nativeTalk) Receive(ctx context.Context, m link.Incoming) {
	defer m.Ack()
	var command struct{ State string }
	if json.Unmarshal(m.Payload, &command) == nil {
		select {
		case t.commands <- command.State:
		case <-ctx.Done():
		}
	}
}

func (t nativeTalk) Serve(ctx context.Context, s *link.Session) error {
	err := s.Subscribe(ctx, 0, t.Topic+"/command")
	if err == nil {
		err = s.Publish(ctx, t.message("online", "true"))
	}
	for err == nil {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case state := <-t.commands:
			if on := state == "on"; on != t.on {
				t.on = on
				t.Switched(on)
			}
			err = s.Publish(ctx, t.message("state", state))
		}
	}
	return err
}
