package discovery

import (
	"bytes"
	"cmp"
	"path"
	"strings"

	"github.com/tapwheel/tapwheel/devices"
)

// The families that have ways which their profiles do not tell.
const (
	tasmota   devices.ProfileName = "tasmota"
	shelly1   devices.ProfileName = "shelly1"
	shelly2   devices.ProfileName = "shelly2"
	esphome   devices.ProfileName = "esphome"
	openBeken devices.ProfileName = "openbeken"
)

func example(p *devices.Profile) string { return cmp.Or(p.Spec.TopicExample, "x") }

// fits says that a topic could be a plug's. ESPHome's sensors and lights say ON and OFF too.
func fits(p *devices.Profile, topic string) bool {
	if p.UsesID() {
		return devices.CheckName(topic) == nil
	}
	return p.CheckTopic(topic) == nil && (p.Name != esphome || path.Base(path.Dir(topic)) == "switch")
}

// typical says that a topic which came online is worth asking for a relay.
// Both generations of Shelly, and much else, use TOPIC/online.
func typical(p *devices.Profile, topic string) bool {
	return devices.Levels(topic) == devices.Levels(example(p)) && fits(p, topic) && (p.Name != shelly1 || path.Dir(topic) == path.Dir(example(p)))
}

// askable leaves out Tasmota, where before 9.4 the query cancels a timer that its owner may have set.
func askable(p *devices.Profile) bool { return p.Spec.QueryTopic != "" && p.Name != tasmota }

// ordersOf is a filter for a relay's commands. Tasmota takes them under many names.
func ordersOf(p *devices.Profile, topic string) string {
	if p.Name == tasmota {
		return path.Dir(p.CommandTopic(topic)) + "/+"
	}
	return p.CommandTopic(topic)
}

// tellsOfChange says that a state is of the kind that is sent when the relay moves, and not by the clock.
func tellsOfChange(p *devices.Profile, m Message) bool {
	if p.Name == tasmota {
		return strings.HasPrefix(m.Topic, "stat/") && !bytes.Contains(m.Payload, []byte(`"Uptime"`))
	}
	return p.Name == devices.Native || p.Name == openBeken || p.Spec.SilentIfUnchanged || p.NamesPresses()
}
