package discovery

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tapwheel/tapwheel/devices"
)

const (
	askShellies     = "shellies/command"
	maxAnnouncement = 16 << 10
)

// Announcements lists the filters under which plugs say what they are. None can carry a command.
var Announcements = []string{"tasmota/discovery/+/+", "+/announce", "+/+/announce", "esphome/discover/+"}

// Questions lists the topics on which plugs listen for a request to do so.
var Questions = []string{askShellies, "esphome/discover"}

// hearAnnouncement says if the message was one.
func (f *Finder) hearAnnouncement(now time.Time, m Message) bool {
	parent, leaf := path.Dir(m.Topic), path.Base(m.Topic)
	switch {
	case strings.HasSuffix(m.Topic, devices.BridgeList):
		for _, p := range f.profiles {
			if p.Spec.Zigbee2MQTT && devices.Levels(path.Dir(parent)) == int(p.Spec.RootLevels) {
				f.hearBridgeList(now, p, path.Dir(parent), m.Payload)
			}
		}
	case len(m.Payload) > maxAnnouncement:
		return false
	case path.Dir(parent) == "tasmota/discovery":
		f.hearTasmota(now, m.Payload)
	case parent == "esphome/discover":
		f.hearESPHome(now, leaf, m.Payload)
	case leaf == "announce":
		f.hearShelly(now, parent, m.Payload)
	default:
		return false
	}
	return true
}

// describe gives a unit its model. It gives nil for one that needs no line, or has no room.
func (f *Finder) describe(now time.Time, p *devices.Profile, topic, model string, relays int) *unit {
	if p == nil || !fits(p, topic) {
		return nil
	}
	name := unitName(p, topic)
	if f.units[name] == nil && relays <= 1 && f.site.Claims(devices.Address{Profile: p.Name, Topic: topic}) {
		return nil
	}
	u := f.unit(now, name)
	if u != nil {
		u.model = fmt.Sprintf("%.60s", strings.Join(strings.FieldsFunc(model, func(r rune) bool { return !unicode.IsGraphic(r) || r == ' ' }), " "))
	}
	return u
}

// addChannels gives each relay its line. A lone first relay has no channel.
func (f *Finder) addChannels(now time.Time, p *devices.Profile, topic string, channels []devices.Channel) {
	for _, channel := range channels {
		variant := p.For(channel)
		if variant == nil || f.find(variant, topic) != nil {
			continue
		}
		if f.add(now, variant, topic) != nil {
			f.approach(now, variant, topic)
		}
	}
}

func (f *Finder) hearTasmota(now time.Time, payload []byte) {
	var said struct {
		Model     string `json:"md"`
		Topic     string `json:"t"`
		FullTopic string `json:"ft"`
		Outputs   []int  `json:"rl"`
	}
	if json.Unmarshal(payload, &said) != nil || said.FullTopic != "%prefix%/%topic%/" {
		return
	}
	var channels []devices.Channel
	for i, kind := range said.Outputs[:min(len(said.Outputs), devices.MaxChannel)] {
		if kind == 1 { // the others are lights and shutters
			channels = append(channels, devices.Channel(i+1))
		}
	}
	u := f.describe(now, f.profiles[tasmota], said.Topic, said.Model, len(channels))
	if u == nil {
		return
	}
	if u.relayless = len(channels) == 0; u.relayless {
		f.dropRelays(u)
	}
	if slices.Equal(channels, []devices.Channel{1}) {
		channels[0] = 0
	}
	f.addChannels(now, f.profiles[tasmota], said.Topic, channels)
}

func (f *Finder) hearESPHome(now time.Time, node string, payload []byte) {
	var said struct {
		Board   string
		Project string `json:"project_name"`
	}
	if json.Unmarshal(payload, &said) == nil {
		f.describe(now, f.profiles[esphome], node+"/switch/relay", cmp.Or(said.Project, said.Board), 1)
	}
}

// hearShelly takes an announcement under a plug's own topic, or under the one that all share.
func (f *Finder) hearShelly(now time.Time, topic string, payload []byte) {
	var said struct {
		ID, Model, App string
		Gen            int
	}
	if json.Unmarshal(payload, &said) != nil || said.ID == "" || said.Model == "" {
		return
	}
	p, usual := f.profiles[shelly2], said.ID
	if said.Gen < 2 {
		p, usual = f.profiles[shelly1], "shellies/"+said.ID
	}
	if topic == "shellies" {
		topic = usual
	}
	if f.describe(now, p, topic, cmp.Or(said.App, said.Model), 1) != nil {
		f.approach(now, p, topic) // a sensor announces itself too
	}
}

// hearBridgeList takes the switches in Zigbee2MQTT's list, and forgets those that have left it.
func (f *Finder) hearBridgeList(now time.Time, p *devices.Profile, root string, payload []byte) {
	listed := map[string]bool{}
	for device := range devices.BridgedDevices(payload) {
		topic, channels := root+"/"+device.Name, device.Channels()
		if listed[topic] = true; len(channels) == 0 {
			continue
		}
		if u := f.describe(now, p, topic, device.Definition.Vendor+" "+device.Definition.Model, len(channels)); u != nil {
			f.addChannels(now, p, topic, channels)
		}
	}
	for name, u := range f.units {
		if len(listed) > 0 && name.Profile == p.Name && p.Root(name.Topic) == root && !listed[name.Topic] {
			f.dropRelays(u)
			delete(f.units, name)
		}
	}
}
