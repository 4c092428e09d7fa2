package simdevice

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/internal/link"
)

// Zigbee2MQTT is a plug together with its bridge, which holds the connection.
// After a power cut the bridge republishes the state from before it. The topic
// is such as zigbee2mqtt/lobby.
func Zigbee2MQTT(topic string) *Plug {
	base, _, _ := strings.Cut(topic, "/")
	return &Plug{firmware: &zigbee2mqtt{base: base, topic: topic}, period: time.Minute}
}

type zigbee2mqtt struct {
	base, topic string
	cached      []link.Message
}

func (z *zigbee2mqtt) filters() []string { return []string{z.topic + "/set", z.topic + "/get"} }

func (z *zigbee2mqtt) will() link.Message {
	return retained(say(z.base+"/bridge/state", `{"state":"offline"}`))
}

func (z *zigbee2mqtt) greet(hardware) []link.Message {
	return append([]link.Message{
		retained(say(z.base+"/bridge/state", `{"state":"online"}`)),
		retained(say(z.topic+"/availability", `{"state":"online"}`)),
	}, z.cached...)
}

func (z *zigbee2mqtt) read(m link.Message) order {
	var command struct{ State *string }
	switch {
	case m.Topic == z.topic+"/get":
		return tellState
	case json.Unmarshal(m.Payload, &command) != nil || command.State == nil:
		return unknown
	}
	return map[string]order{"ON": switchOn, "OFF": switchOff}[strings.ToUpper(*command.State)]
}

func (z *zigbee2mqtt) changed(h hardware) []link.Message {
	z.cached = []link.Message{say(z.topic, `{"energy":%.2f,"linkquality":87,"power":%.0f,"state":%q}`, h.wattHours/1000, h.watts(), capitals(h.on))}
	return z.cached
}

func (z *zigbee2mqtt) unchanged(h hardware, _ order) []link.Message { return z.changed(h) }
func (z *zigbee2mqtt) periodic(h hardware) []link.Message           { return z.changed(h) }
