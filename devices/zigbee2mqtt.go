package devices

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
)

func (p *Profile) compileZigbee2MQTT() error {
	if !p.Spec.Zigbee2MQTT {
		return nil
	}
	if p.Spec.RootLevels <= 0 {
		return errors.New("zigbee2mqtt: needs the bridge's base topic as {root}; set root_levels")
	}
	p.sources = append(p.sources,
		&Source{topic: pattern{after: "/bridge/devices", variable: varRoot}, each: p.readExposes},
		&Source{topic: pattern{after: "/bridge/event", variable: varRoot}, each: readAnnouncement})
	return nil
}

// NamesDevices says that its messages are for [Source.ReadEach].
func (s *Source) NamesDevices() bool { return s.each != nil }

// ReadEach gives what a bridge's message says of each device, by the part of its topic after the root.
func (s *Source) ReadEach(payload []byte) map[string]Reading { return s.each(payload) }

// readExposes takes as much of the bridge's list as arrived whole.
func (p *Profile) readExposes(payload []byte) map[string]Reading {
	type expose struct{ Type, Property string }
	readings := map[string]Reading{}
	list := json.NewDecoder(bytes.NewReader(payload))
	if start, _ := list.Token(); start != json.Delim('[') {
		return nil
	}
	for list.More() {
		var device struct {
			Name       string `json:"friendly_name"`
			Definition struct{ Exposes []expose }
		}
		if list.Decode(&device) != nil {
			break
		}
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
