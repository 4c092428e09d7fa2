package api

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/words"
)

// DeviceStatus is one device as MQTT and the command line show it. Unknown
// values are null.
type DeviceStatus struct {
	Device    devices.ID     `json:"device"`
	Wanted    devices.State  `json:"wanted"`
	Reason    devices.Reason `json:"reason"`
	Reported  devices.State  `json:"reported"`
	Confirmed bool           `json:"confirmed"`
	Online    *bool          `json:"online"`
	Next      *Edge          `json:"next"`
	Revision  *int64         `json:"revision"`
	Modified  bool           `json:"modified"`
	ETag      ETag           `json:"etag"`
	// At is when its state last changed, or a request changed the device. It is no earlier than the gateway's start.
	At time.Time `json:"at"`

	Name    *string              `json:"name"`
	Group   *devices.GroupName   `json:"group"`
	Circuit *devices.CircuitName `json:"circuit"`
	Profile devices.ProfileName  `json:"profile"`
	// Starts estimates when a device that waits for its circuit, or is flapping, is switched on.
	Starts *time.Time `json:"starts"`
	// Backstop is when the device, by its own answer, goes off without the gateway. Unprotected is why it would not.
	Backstop    *time.Time   `json:"backstop"`
	Unprotected *Unprotected `json:"unprotected"`
	// Note is the lock's note, or the fault's cause.
	Note *string `json:"note"`
	devices.Readings
}

// Edge is a change of the wanted state.
type Edge struct {
	At    time.Time     `json:"at"`
	State devices.State `json:"state"`
}

// Status is the gateway as a whole.
type Status struct {
	ID           string `json:"id"`
	Online       bool   `json:"online"`
	Version      string `json:"version"`
	Timezone     string `json:"timezone"`
	Devices      int    `json:"devices"`
	ClockTrusted bool   `json:"clock_trusted"`
	// Alerts lists the most important. AlertCounts counts them all.
	Alerts      []Alert           `json:"alerts"`
	AlertCounts map[AlertKind]int `json:"alert_counts"`
}

// Site is the gateway as a page or a command needs it.
type Site struct {
	Status
	// Now is in the gateway's zone.
	Now time.Time `json:"now"`
	// Names has those of the devices in Alerts.
	Names map[devices.ID]string `json:"names"`
	// Profiles must not be changed.
	Profiles devices.Profiles `json:"-"`
}

// Summary is enough of a device to find and count it. Unlike a status, it takes no look ahead.
type Summary struct {
	Device devices.ID
	Name   string
	Group  devices.GroupName
	Wanted devices.State
	Reason devices.Reason
	// Reported and Confirmed are as in a status.
	Reported  devices.State
	Confirmed bool
	// OwnSchedule says that its group's schedule does not apply to it.
	OwnSchedule bool
	// Troubled says that it has an alert, is offline, or has left a command unanswered.
	Troubled bool
}

// Unprotected is why a device would stay on if the gateway died.
type Unprotected string

// The reasons.
const (
	NoTimer          Unprotected = "no_timer"
	BackstopDisabled Unprotected = "disabled"
	NoEnd            Unprotected = "no_end"
	TimerUnconfirmed Unprotected = "unconfirmed"
)

// Phrase words the reason.
func (u Unprotected) Phrase() words.Phrase { return words.Say("console.unprotected." + words.Kind(u)) }
