package simdevice

import (
	"encoding/json"
	"time"

	"github.com/tapwheel/tapwheel/internal/link"
)

// Native is a dispenser that speaks tapwheel's own messages, and has no meter.
// Its topic is tapwheel/<gateway>/devices/<id>.
func Native(topic string) *Plug { return &Plug{firmware: native{topic}} }

type native struct{ topic string }

func (n native) filters() []string              { return []string{n.topic + "/command"} }
func (n native) will() link.Message             { return retained(say(n.topic+"/online", "false")) }
func (native) periodic(hardware) []link.Message { return nil }

func (n native) greet(hardware) []link.Message {
	return []link.Message{retained(say(n.topic+"/online", "true"))}
}

func (native) read(m link.Message) order {
	var command struct{ State string }
	if json.Unmarshal(m.Payload, &command) != nil {
		return unknown
	}
	return map[string]order{"on": switchOn, "off": switchOff}[command.State]
}

func (native) switched(h *hardware, m link.Message) {
	var command struct{ Until time.Time }
	h.timer = 0
	if h.on && !h.clock.IsZero() && h.quirks&NoTimer == 0 && json.Unmarshal(m.Payload, &command) == nil && !command.Until.IsZero() {
		h.startTimer(max(1, command.Until.Sub(h.clock)))
	}
}

func (n native) changed(h hardware) []link.Message {
	if h.timer > 0 {
		return []link.Message{say(n.topic+"/state", `{"state":"on","until":%q}`, h.clock.Add(h.timer).Format(time.RFC3339))}
	}
	return []link.Message{say(n.topic+"/state", `{"state":%q}`, either(h.on, "on", "off"))}
}

func (n native) unchanged(h hardware, _ order) []link.Message { return n.changed(h) }
