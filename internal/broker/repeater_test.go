package broker

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

type publisherFunc func(link.Message)

func (f publisherFunc) Publish(_ context.Context, m link.Message) error { f(m); return nil }
func (publisherFunc) WaitRoom(context.Context) error                    { return nil }

func runRepeater(t *testing.T, b *Broker, publish publisherFunc) func(topic, payload string) {
	r := NewRepeater(b, publish)
	var running sync.WaitGroup
	running.Go(func() { _ = r.Run(t.Context()) })
	t.Cleanup(running.Wait)
	return func(topic, payload string) {
		_ = r.Publish(t.Context(), link.Message{Topic: topic, Payload: []byte(payload), Retained: true})
	}
}

func TestSubscribersNeverMissARetainedMessage(t *testing.T) {
	b := start(t, options(nil))
	gateway := connectGateway(t, b)
	publish := runRepeater(t, b, func(m link.Message) { gateway.PublishRetained(m.Topic, string(m.Payload)) })
	var inboxes []*mqtttest.Inbox
	for i := range 300 {
		client, topic := mqtttest.Connect(t, b.URL()), fmt.Sprintf("%s/devices/%d/status", prefix, i)
		var racing sync.WaitGroup
		racing.Go(func() { publish(topic, "on") })
		inboxes = append(inboxes, client.Subscribe(topic))
		racing.Wait()
	}
	for _, in := range inboxes {
		in.Next()
	}
}

func TestWhatIsRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, sent := &Broker{prefix: "p"}, make(chan string, 10)
		publish := runRepeater(t, b, func(m link.Message) { sent <- string(m.Payload) })
		repeats := func(filter string, want ...string) {
			t.Helper()
			for len(sent) > 0 {
				<-sent
			}
			b.repeater.Load().noteSubscriptions([]string{subject(filter)})
			time.Sleep(time.Second)
			var got []string
			for len(sent) > 0 {
				got = append(got, <-sent)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s: got %q, want %q", filter, got, want)
			}
		}
		publish("p/devices/a/status", "on")
		publish("p/status", "starting")
		time.Sleep(4 * time.Second)
		publish("p/devices/a/status", "off")
		publish("p/status", "online")
		repeats("p/#", "online", "off")
		repeats("p/devices/a/status", "off")
		repeats("p/devices/a/command")
		time.Sleep(time.Hour)
		repeats("p/#", "online")
	})
}
