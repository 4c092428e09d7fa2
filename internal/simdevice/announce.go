package simdevice

import (
	"path"
	"strings"

	"github.com/tapwheel/tapwheel/internal/link"
)

// Announce is what the plug, or its bridge, says it is, soon after connecting.
func (p *Plug) Announce() []link.Message {
	switch f := p.firmware.(type) {
	case tasmota:
		return []link.Message{retained(say("tasmota/discovery/"+strings.ToUpper(f.topic)+"/config",
			`{"md":"Sonoff S31","t":%q,"ft":"%%prefix%%/%%topic%%/","tp":["cmnd","stat","tele"],"rl":[1,0,0,0],"sw":"15.2.0"}`, f.topic))}
	case shelly1:
		return []link.Message{say("shellies/announce", `{"id":%q,"model":"SHPLG-S","new_fw":false}`, path.Base(f.topic))}
	case shelly2:
		return []link.Message{say(f.topic+"/announce", `{"id":%q,"model":"SNSW-001P16EU","gen":2,"app":"Plus1PM"}`, path.Base(f.topic))}
	case esphome:
		return []link.Message{retained(say("esphome/discover/"+f.node, `{"name":%q,"version":"2024.11.0","board":"esp01_1m"}`, f.node))}
	case *zigbee2mqtt:
		return []link.Message{retained(say(f.base+"/bridge/devices", `[{"friendly_name":"Coordinator","definition":null},
			{"friendly_name":"lamp","definition":{"model":"LED1836G9","vendor":"IKEA","exposes":[{"type":"light","features":[{"property":"state"}]}]}},
			{"friendly_name":%q,"definition":{"model":"S26R2ZB","vendor":"SONOFF","exposes":[{"type":"switch","features":[{"property":"state"}]}]}}]`,
			strings.TrimPrefix(f.topic, f.base+"/")))}
	}
	return nil
}
