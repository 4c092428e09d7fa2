package store

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
)

// The JSON names in this file are part of the database format.

// Device is what requests have said about a device.
type Device struct {
	ID devices.ID `json:"-"`
	devices.Address
	Schedule *schedule.Schedule `json:"schedule,omitempty"`
	// QuietUntil is when a schedule applied at its next edge takes effect.
	QuietUntil time.Time `json:"quiet_until,omitzero"`
}

// Memory is what the gateway must remember of a device's own doings.
type Memory struct {
	// Owed says the gateway may have left the device on. It is not set while an
	// enabled schedule implies as much, which spares the disk a write an edge.
	Owed bool `json:"owed,omitempty"`
	// ReleaseSince is when switching it off became the gateway's only business with it.
	ReleaseSince time.Time `json:"release_since,omitzero"`
}

// DeviceRow is all that is stored about a device.
type DeviceRow struct {
	Device
	Memory
}

// Release is a switch that no device names any more, and that may still be on.
type Release struct {
	Device devices.ID `json:"device"`
	devices.Address
	Since time.Time `json:"since,omitzero"`
}

// TargetKind is the kind of thing that a revision is kept for.
type TargetKind string

// The kinds.
const (
	KindDeviceSchedule TargetKind = "device_schedule"
)

// Target is one thing that a revision is kept for.
type Target struct {
	Kind TargetKind
	Name string
}

// ScheduleOf is the target that stands for a device's own schedule.
func ScheduleOf(id devices.ID) Target { return Target{KindDeviceSchedule, string(id)} }

// Revision is the sender's number for a target. It outlives the target.
type Revision struct {
	Number *int64 // nil if none is stored
	// Modified says the target has since been changed without a number.
	Modified bool
}

// Snapshot is the whole stored state.
type Snapshot struct {
	Devices   []DeviceRow
	Releases  map[string]*Release // by command topic
	Revisions map[Target]Revision
}

// Batch is written whole or not at all. A nil value deletes its key.
type Batch struct {
	Devices   map[devices.ID]*DeviceRow
	Releases  map[string]*Release
	Revisions map[Target]Revision
}

func (b *Batch) empty() bool {
	return len(b.Devices)+len(b.Releases)+len(b.Revisions) == 0
}
