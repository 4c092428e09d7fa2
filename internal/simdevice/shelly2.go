package simdevice

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/tapwheel/tapwheel/internal/link"
)

// Shelly2 is a later Shelly as it leaves the factory: its events hold only what
// changed, and it gives its whole status only when asked. Its topic is such as
// shellyplus1pm-a1b2c3.
func Shelly2(topic string) *Plug { return &Plug{firmware: shelly2{topic}, period: time.Minute} }

type shelly2 struct{ topic string }

var shellyErrors = map[Fault]string{Overpower: `,"errors":["overpower"]`, Overheated: `,"errors":["overtemp"]`, Sag: `,"errors":["undervoltage"]`}

func (s shelly2) filters() []string  { return []string{s.topic + "/command/switch:0", s.topic + "/rpc"} }
func (s shelly2) will() link.Message { return retained(say(s.topic+"/online", "false")) }

func (s shelly2) greet(h hardware) []link.Message {
	return []link.Message{
		retained(say(s.topic+"/online", "true")),
		s.event(`"mqtt":{"connected":true},"switch:0":{"id":0,%s}`, s.output(h)),
	}
}

func (shelly2) read(m link.Message) order {
	return map[string]order{"on": switchOn, "off": switchOff, "status_update": tellState}[string(m.Payload)]
}

func (s shelly2) configure(m link.Message, h *hardware) []link.Message {
	var call struct {
		ID          int
		Src, Method string
		Params      struct {
			Config struct {
				InitialState string  `json:"initial_state"`
				AutoOff      *bool   `json:"auto_off"`
				Delay        float64 `json:"auto_off_delay"`
			}
		}
	}
	if m.Topic != s.topic+"/rpc" || json.Unmarshal(m.Payload, &call) != nil {
		return nil
	}
	result := fmt.Sprintf(`{"id":0,"initial_state":%q,"auto_off":%t}`, either(h.startsOff, "off", "restore_last"), h.timerLength > 0)
	if config := call.Params.Config; call.Method == "Switch.SetConfig" {
		result, h.startsOff = `{"restart_required":false}`, either(config.InitialState == "", h.startsOff, config.InitialState == "off")
		if config.AutoOff != nil {
			h.timerLength = either(*config.AutoOff, time.Duration(config.Delay*float64(time.Second)), 0)
		}
		if config.AutoOff != nil && (h.quirks&TimerAtNextOn == 0 || !*config.AutoOff) {
			s.switched(h, m)
		}
	}
	return []link.Message{say(call.Src+"/rpc", `{"id":%d,"dst":%q,"result":%s}`, call.ID, call.Src, result)}
}

func (shelly2) switched(h *hardware, _ link.Message) { h.startTimer(either(h.on, h.timerLength, 0)) }

// output gives the relay, what last moved it, its timer and its errors.
func (shelly2) output(h hardware) string {
	text := fmt.Sprintf(`"source":%q,"output":%t%s`, cmp.Or(h.mover, "init"), h.on, shellyErrors[h.fault])
	if h.timer > 0 {
		started := either(h.clock.IsZero(), 12.5, float64(h.clock.Add(h.timer-h.timerFor).UnixMilli())/1000)
		text += fmt.Sprintf(`,"timer_started_at":%.3f,"timer_duration":%.0f`, started, h.timerFor.Seconds())
	}
	return text
}

func (s shelly2) changed(h hardware) []link.Message {
	return []link.Message{
		s.event(`"switch:0":{"id":0,%s}`, s.output(h)),
		s.event(`"switch:0":{"id":0,"apower":%.1f}`, h.watts()),
	}
}

func (s shelly2) unchanged(h hardware, o order) []link.Message {
	if o != tellState {
		return nil
	}
	return []link.Message{say(s.topic+"/status/switch:0", `{"id":0,%s,"apower":%.1f,"aenergy":{"total":%.3f}}`, s.output(h), h.watts(), h.wattHours)}
}

func (s shelly2) periodic(h hardware) []link.Message {
	return []link.Message{s.event(`"switch:0":{"id":0,"aenergy":{"total":%.3f}}`, h.wattHours)}
}

func (s shelly2) event(params string, args ...any) link.Message {
	return say(s.topic+"/events/rpc", `{"method":"NotifyStatus","params":{`+params+`}}`, args...)
}
