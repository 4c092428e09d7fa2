package simdevice

import (
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/internal/link"
)

// ESPHome is a plug that retains all it says, and does not answer a command
// that changes nothing. Its topic is such as lobby-plug/switch/relay.
func ESPHome(topic string) *Plug {
	node, _, _ := strings.Cut(topic, "/switch/")
	return &Plug{firmware: esphome{node, topic}, period: time.Minute}
}

type esphome struct{ node, topic string }

func (e esphome) filters() []string                      { return []string{e.topic + "/command"} }
func (e esphome) will() link.Message                     { return retained(say(e.node+"/status", "offline")) }
func (esphome) unchanged(hardware, order) []link.Message { return nil }

func (e esphome) greet(h hardware) []link.Message {
	return append([]link.Message{retained(say(e.node+"/status", "online"))}, e.changed(h)...)
}

func (esphome) read(m link.Message) order {
	return map[string]order{"ON": switchOn, "OFF": switchOff}[strings.ToUpper(string(m.Payload))]
}

func (e esphome) changed(h hardware) []link.Message {
	return []link.Message{retained(say(e.topic+"/state", "%s", capitals(h.on)))}
}

func (e esphome) periodic(h hardware) []link.Message {
	return []link.Message{
		retained(say(e.node+"/sensor/power/state", "%.1f", h.watts())),
		retained(say(e.node+"/sensor/energy/state", "%.3f", h.wattHours/1000)),
	}
}
