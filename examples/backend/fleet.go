package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
)

const networkTimeout = 10 * time.Second

// fleet holds the sites by gateway id. One goroutine uses it.
type fleet map[string]*site

// rollOut moves from broker to broker until every site has finished or ctx ends.
func (f fleet) rollOut(ctx context.Context, brokers []string) {
	for i := 0; ctx.Err() == nil; i++ {
		broker := brokers[i%len(brokers)]
		err := f.converse(ctx, broker)
		if err == nil {
			return
		}
		log.Printf("%s: %v", broker, err)
		select {
		case <-ctx.Done():
		case <-time.After(500 * time.Millisecond):
		}
	}
}

// connection needs no session: whatever is lost, in either direction, is asked for again.
type connection struct {
	client mqtt.Client
	inbox  <-chan mqtt.Message
	ctx    context.Context // ends when the connection does
	lose   context.CancelCauseFunc
}

func (c *connection) close() {
	c.lose(nil)
	c.client.Disconnect(250)
}

// connect gives a connection to close, even with an error.
func connect(ctx context.Context, broker string, filters ...string) (*connection, error) {
	ctx, lose := context.WithCancelCause(ctx)
	inbox := make(chan mqtt.Message, 1024)
	client := mqtt.NewClient(mqtt.NewClientOptions().
		AddBroker(broker).
		SetProtocolVersion(4).
		SetClientID("backend" + rand.Text()[:16]).
		SetUsername(os.Getenv("MQTT_USERNAME")).
		SetPassword(os.Getenv("MQTT_PASSWORD")).
		SetAutoReconnect(false). // it would replay old requests, and not subscribe again
		SetConnectTimeout(networkTimeout).
		SetWriteTimeout(networkTimeout).
		SetConnectionLostHandler(func(_ mqtt.Client, err error) { lose(err) }).
		SetDefaultPublishHandler(func(_ mqtt.Client, m mqtt.Message) {
			select {
			case inbox <- m:
			case <-ctx.Done():
			}
		}))
	c := &connection{client, inbox, ctx, lose}
	if err := await(ctx, client.Connect()); err != nil {
		return c, err
	}
	for _, filter := range filters {
		subscription := client.Subscribe(filter, 0, nil)
		if err := await(ctx, subscription); err != nil {
			return c, err
		}
		if subscription.(*mqtt.SubscribeToken).Result()[filter] > 2 {
			return c, fmt.Errorf("not allowed to subscribe to %s", filter)
		}
	}
	log.Printf("%s: connected", broker)
	return c, nil
}

// converse uses one connection.
func (f fleet) converse(ctx context.Context, broker string) error {
	c, err := connect(ctx, broker, "tapwheel/+/reply", "tapwheel/+/status")
	defer c.close()
	if err != nil {
		return err
	}
	ctx, client, inbox := c.ctx, c.client, c.inbox
	for _, s := range f {
		s.online = nil // a gateway may have come and gone unseen
	}

	tick := time.Tick(100 * time.Millisecond)
	for !f.finished() {
		select {
		case m := <-inbox:
			if s := f.receive(m.Topic(), m.Payload()); s != nil {
				send(client, s)
			}
		case <-tick:
			for _, s := range f {
				send(client, s)
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

func await(ctx context.Context, token mqtt.Token) error {
	select {
	case <-token.Done():
		return token.Error()
	case <-time.After(networkTimeout):
		return errors.New("the broker did not answer")
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// send does not wait for the broker's acknowledgement: only a reply counts.
func send(client mqtt.Client, s *site) {
	if r := s.due(time.Now()); r != nil {
		payload, _ := json.Marshal(r) // its items were read as JSON
		client.Publish("tapwheel/"+s.id+"/request/"+r.verb, 1, false, payload)
	}
}

// receive gives the site that the message was for, or nil.
func (f fleet) receive(topic string, payload []byte) *site {
	id, kind, _ := strings.Cut(strings.TrimPrefix(topic, "tapwheel/"), "/")
	var message struct {
		reply
		Online bool
	}
	s := f[id]
	switch {
	case s == nil || json.Unmarshal(payload, &message) != nil:
		return nil
	case kind == "status":
		s.onStatus(message.Online)
	default:
		s.onReply(message.reply)
	}
	return s
}

func (f fleet) finished() bool {
	for _, s := range f {
		if s.request != nil {
			return false
		}
	}
	return true
}

// outcome names each gateway that has not converged.
func (f fleet) outcome() error {
	var failures []error
	for _, id := range slices.Sorted(maps.Keys(f)) {
		if s := f[id]; s.failure != nil {
			failures = append(failures, fmt.Errorf("%s: %w", id, s.failure))
		} else if s.request != nil {
			failures = append(failures, fmt.Errorf("%s: no answer to %s", id, s.request.verb))
		}
	}
	return errors.Join(failures...)
}
