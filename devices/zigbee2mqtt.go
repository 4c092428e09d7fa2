package devices

import (
	"bytes"
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// BridgeList ends the topic of Zigbee2MQTT's list of devices, which takes about 3.5 KB for each.
const BridgeList = "/bridge/devices"

func (p *Profile) compileZigbee2MQTT() error {
	if !p.Spec.Zigbee2MQTT {
		return nil
	}
	if p.Spec.RootLevels <= 0 {
		return errors.New("zigbee2mqtt: needs the bridge's base topic as {root}; set root_levels")
	}
	p.sources = append(p.sources,
		&Source{topic: pattern{after: BridgeList, variable: varRoot}, each: p.readExposes, whole: true},
		&Source{topic: pattern{after: "/bridge/event", variable: varRoot}, each: readAnnouncement})
	return nil
}

// NamesDevices says that its messages are for [Source.ReadEach].
func (s *Source) NamesDevices() bool { return s.each != nil }

// NamesAll says that a device which one of those leaves out is not behind the bridge, under that name.
func (s *Source) NamesAll() bool { return s.whole }

// ReadEach gives what a bridge's message says of each device, by the part of its topic after the root.
func (s *Source) ReadEach(payload []byte) map[string]Reading { return s.each(payload) }

// BridgedDevice is one entry of Zigbee2MQTT's list.
type BridgedDevice struct {
	Name       string `json:"friendly_name"`
	Definition struct {
		Vendor, Model string
		Exposes       []expose
	}
}

type expose struct {
	Type, Property string
	Features       []expose `json:",omitempty"`
}

// BridgedDevices yields as much of the bridge's list as arrived whole.
func BridgedDevices(payload []byte) iter.Seq[BridgedDevice] {
	return func(yield func(BridgedDevice) bool) {
		list := json.NewDecoder(bytes.NewReader(payload))
		if start, _ := list.Token(); start != json.Delim('[') {
			return
		}
		for list.More() {
			var device BridgedDevice
			if list.Decode(&device) != nil || !yield(device) {
				return
			}
		}
	}
}

// TrimBridgeList keeps only what [BridgedDevices] reads.
func TrimBridgeList(payload []byte) []byte {
	trimmed, _ := json.Marshal(slices.Collect(BridgedDevices(payload))) // it holds only text
	return trimmed
}

// Channels lists the device's relays, with 0 for one that has no number. A lamp has none.
func (d BridgedDevice) Channels() (channels []Channel) {
	for _, e := range d.Definition.Exposes {
		for _, feature := range e.Features {
			number, numbered := strings.CutPrefix(feature.Property, "state_l")
			if n, err := strconv.ParseUint(number, 10, 8); e.Type == "switch" && (feature.Property == "state" || (numbered && err == nil)) {
				channels = append(channels, Channel(n))
			}
		}
	}
	return channels
}

func (p *Profile) readExposes(payload []byte) map[string]Reading {
	readings := map[string]Reading{}
	for device := range BridgedDevices(payload) {
		said := SettingsReading{Listed: true}
		for _, s := range p.Settings {
			if slices.ContainsFunc(device.Definition.Exposes, func(e expose) bool { return e.Type+" "+e.Property == s.exposes }) {
				said.Exposed |= s.Bit
			}
		}
		readings[device.Name] = Reading{Settings: said}
	}
	return readings
}

// readAnnouncement finds a device that has joined its network again, as one does when its power returns.
func readAnnouncement(payload []byte) map[string]Reading {
	var event struct {
		Type string
		Data struct {
			Name string `json:"friendly_name"`
		}
	}
	if len(payload) > maxReport || json.Unmarshal(payload, &event) != nil || event.Type != "device_announce" {
		return nil
	}
	return map[string]Reading{event.Data.Name: {Restarted: true}}
}
