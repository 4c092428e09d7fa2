package simdevice

import (
	"time"

	"github.com/tapwheel/tapwheel/internal/link"
)

// Shelly1 is a first-generation Shelly with mqtt_retain on. It repeats its state
// every 30 s, and counts watt-minutes. Its topic is such as shellies/shellyplug-s-A1B2C3.
func Shelly1(topic string) *Plug { return &Plug{firmware: shelly1{topic}, period: 30 * time.Second} }

type shelly1 struct{ topic string }

func (s shelly1) filters() []string {
	return []string{s.topic + "/relay/0/command", s.topic + "/command"}
}

func (s shelly1) will() link.Message { return retained(say(s.topic+"/online", "false")) }

func (s shelly1) greet(h hardware) []link.Message {
	return append([]link.Message{retained(say(s.topic+"/online", "true"))}, s.periodic(h)...)
}

func (s shelly1) read(m link.Message) order {
	if m.Topic == s.topic+"/command" {
		return either(string(m.Payload) == "update", tellState, unknown)
	}
	return map[string]order{"on": switchOn, "off": switchOff}[string(m.Payload)]
}

func (s shelly1) configure(m link.Message, h *hardware) []link.Message {
	info := say(s.topic+"/info", `{"relays":[{"ison":%t}],"uptime":%d}`, h.on, h.uptime/time.Second)
	return either(m.Topic == s.topic+"/command" && string(m.Payload) == "announce", []link.Message{info}, nil)
}

func (s shelly1) changed(h hardware) []link.Message { return s.periodic(h) }

func (s shelly1) unchanged(h hardware, o order) []link.Message {
	return either(o == tellState, s.periodic(h), nil)
}

// periodic gives the state before the temperature, so an overheated plug's off
// arrives ahead of its cause.
func (s shelly1) periodic(h hardware) []link.Message {
	return []link.Message{
		retained(say(s.topic+"/relay/0", "%s", either(h.fault == Overpower, "overpower", either(h.on, "on", "off")))),
		retained(say(s.topic+"/relay/0/power", "%.2f", h.watts())),
		retained(say(s.topic+"/relay/0/energy", "%.0f", h.wattHours*60)),
		retained(say(s.topic+"/overtemperature", "%d", either(h.fault == Overheated, 1, 0))),
	}
}
