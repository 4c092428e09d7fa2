package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

// backEnd sends requests to the gateway "site".
type backEnd struct {
	*mqtttest.Client
	t                 *testing.T
	replies, statuses *mqtttest.Inbox
}

// connectBackEnd returns once the gateway is online.
func connectBackEnd(t *testing.T, brokerURL string) *backEnd {
	t.Helper()
	b := subscribeBackEnd(t, brokerURL)
	b.statuses.Until(saying(`"online":true`))
	return b
}

// subscribeBackEnd does not wait for a gateway.
func subscribeBackEnd(t *testing.T, brokerURL string) *backEnd {
	t.Helper()
	client := mqtttest.Connect(t, brokerURL)
	return &backEnd{Client: client, t: t, replies: client.Subscribe(prefix + "/reply"), statuses: client.Subscribe(prefix + "/status")}
}

func (b *backEnd) ask(verb, payload string) api.Reply {
	b.t.Helper()
	return decode[api.Reply](b.t, b.exchange(verb, payload, ""))
}

// exchange sends a request, and gives the next reply that has the words.
func (b *backEnd) exchange(verb, payload, words string) string {
	b.t.Helper()
	return pastStalls(func() (string, bool) {
		b.Publish(prefix+"/request/"+verb, payload)
		reply := b.replies.Until(saying(words)).Payload
		return reply, decode[api.Reply](b.t, reply).OK
	})
}

// apply is ask for a request that must be accepted.
func (b *backEnd) apply(verb, payload string) {
	b.t.Helper()
	if reply := b.ask(verb, payload); !reply.OK {
		b.t.Fatalf("%s %s: %v", verb, payload, reply.Error)
	}
}

func saying(words string) func(mqtttest.Received) bool {
	return func(m mqtttest.Received) bool { return strings.Contains(m.Payload, words) }
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return value
}

// dispenser is a native device that confirms each command as the test reads it.
type dispenser struct {
	t        *testing.T
	client   *mqtttest.Client
	topic    string
	commands *mqtttest.Inbox
}

func connectDispenser(t *testing.T, brokerURL, id string) *dispenser {
	t.Helper()
	d := &dispenser{t: t, client: mqtttest.Connect(t, brokerURL), topic: prefix + "/devices/" + id}
	d.commands = d.client.Subscribe(d.topic + "/command")
	return d
}

// await skips commands until one has the given state, and confirms that one.
func (d *dispenser) await(state devices.State) mqtttest.Received {
	d.t.Helper()
	m := d.commands.Until(saying(`"state":"` + state.String() + `"`))
	if m.Retained {
		d.t.Errorf("a command was retained: %s", m.Payload)
	}
	d.client.Publish(d.topic+"/state", state.String())
	return m
}

func alwaysOn(id string) string {
	return `{"device":"` + id + `","windows":[{"days":"daily","on":"00:00","off":"24:00"}]}`
}
