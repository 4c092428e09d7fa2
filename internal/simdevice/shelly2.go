package simdevice

import (
	"time"

	"github.com/tapwheel/tapwheel/internal/link"
)

// Shelly2 is a later Shelly as it leaves the factory: its events hold only what
// changed, and it gives its whole status only when asked. Its topic is such as
// shellyplus1pm-a1b2c3.
func Shelly2(topic string) *Plug { return &Plug{firmware: shelly2{topic}} }

type shelly2 struct{ topic string }

var shellyErrors = map[Fault]string{Overpower: `,"errors":["overpower"]`, Overheated: `,"errors":["overtemp"]`}

func (s shelly2) filters() []string   { return []string{s.topic + "/command/switch:0"} }
func (s shelly2) will() link.Message  { return retained(say(s.topic+"/online", "false")) }
func (shelly2) period() time.Duration { return time.Minute }

func (s shelly2) greet(hardware) []link.Message {
	return []link.Message{
		retained(say(s.topic+"/online", "true")),
		s.event(`"mqtt":{"connected":true}`),
	}
}

func (shelly2) read(m link.Message) order {
	return map[string]order{"on": switchOn, "off": switchOff, "status_update": tellState}[string(m.Payload)]
}

func (s shelly2) changed(h hardware) []link.Message {
	return []link.Message{
		s.event(`"switch:0":{"id":0,"output":%t%s}`, h.on, shellyErrors[h.fault]),
		s.event(`"switch:0":{"id":0,"apower":%.1f}`, h.watts()),
	}
}

func (s shelly2) unchanged(h hardware, o order) []link.Message {
	if o != tellState {
		return nil
	}
	return []link.Message{say(s.topic+"/status/switch:0", `{"id":0,"output":%t,"apower":%.1f,"aenergy":{"total":%.3f}%s}`,
		h.on, h.watts(), h.wattHours, shellyErrors[h.fault])}
}

func (s shelly2) periodic(h hardware) []link.Message {
	return []link.Message{s.event(`"switch:0":{"id":0,"aenergy":{"total":%.3f}}`, h.wattHours)}
}

func (s shelly2) event(params string, args ...any) link.Message {
	return say(s.topic+"/events/rpc", `{"method":"NotifyStatus","params":{`+params+`}}`, args...)
}
