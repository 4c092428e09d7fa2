package devices

import (
	"encoding/json"
	"strings"
	"time"
)

// ProfileName names a kind of device.
type ProfileName string

// Native is the profile of devices that speak tapwheel's own messages.
const Native ProfileName = "native"

// Address is where a device is reached. A native device's topic is its id.
type Address struct {
	Profile ProfileName `json:"profile"`
	Topic   string      `json:"topic"`
}

// Command is what a native device is sent.
type Command struct {
	State  State     `json:"state"`
	Reason Reason    `json:"reason"`
	At     time.Time `json:"at"`
	// Until lets firmware switch itself off if the gateway dies.
	Until time.Time `json:"until,omitzero"`
}

// ParseState reads a native report. An unknown payload is None, never Off.
func ParseState(payload []byte) State {
	text := string(payload)
	var report struct{ State string }
	if json.Unmarshal(payload, &report) == nil {
		text = report.State
	}
	return map[string]State{"on": On, "off": Off}[strings.ToLower(strings.TrimSpace(text))]
}

// ParsePresence reads a native announcement.
func ParsePresence(payload []byte) Presence {
	return map[string]Presence{"true": Online, "false": Offline}[strings.ToLower(strings.TrimSpace(string(payload)))]
}
