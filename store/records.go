package store

import (
	"encoding/json"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// The JSON names in this file are part of the database format.

// Device is what requests have said about a device.
type Device struct {
	ID devices.ID `json:"-"`
	devices.Details
	Lock     *Lock              `json:"lock,omitempty"`
	Schedule *schedule.Schedule `json:"schedule,omitempty"`
	// QuietUntil is when a schedule applied at its next edge takes effect.
	QuietUntil time.Time `json:"quiet_until,omitzero"`
	// KeepsCalendars says that its schedule's calendars came from a group that it has lost. Its next schedule keeps them too, unless that names some.
	KeepsCalendars bool `json:"keeps_calendars,omitempty"`
	// Changed rises with each request that changes the device. It is usually that time, in Unix nanoseconds.
	Changed int64 `json:"changed,omitempty"`
}

// Lock keeps a device off for a repair.
type Lock struct {
	Since  time.Time `json:"since"`
	Note   string    `json:"note,omitempty"`
	Source Source    `json:"source,omitempty"`
	By     string    `json:"by,omitempty"` // the person who last locked it, if one is known
}

// SourceMQTT is the one way in on which a request may wait.
const SourceMQTT Source = "mqtt"

// Queued says that a request from the source may be older than it seems.
func (s Source) Queued() bool { return s == SourceMQTT }

// Fault is an overload or overheating that a device reported.
type Fault struct {
	Since time.Time `json:"since"`
	Cause string    `json:"cause"`
}

// Hold is what a person chose at a device's button.
type Hold struct {
	State devices.State `json:"state"`
	Since time.Time     `json:"since"`
	// Until is zero for an off that lasts until someone ends it.
	Until time.Time `json:"until,omitzero"`
	// Through is an instant that an off outlasts, whatever schedule comes: the last
	// before its first end, the opening whose warm-up it broke off, or [Forever].
	Through time.Time `json:"through,omitzero"`
	// Provisional says that its times are readings of this run's untrusted clock.
	Provisional bool `json:"-"`
}

// Forever is the Through of a press off that began with no end, and so is never given one.
var Forever = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// Endless says that only a person can end it.
func (h *Hold) Endless() bool { return h.Through.Equal(Forever) }

// Is says that there is a hold, of that state.
func (h *Hold) Is(state devices.State) bool { return h != nil && h.State == state }

// Override is a state that is wanted for a while, whatever the schedule says.
type Override struct {
	State  devices.State `json:"state"`
	From   time.Time     `json:"from"`
	Until  time.Time     `json:"until"`
	Source Source        `json:"source,omitempty"`
	By     string        `json:"by,omitempty"` // the person, if one is known
	// Provisional says that its times are readings of a clock that is not trusted.
	Provisional bool `json:"provisional,omitempty"`
	// Group made it, unless it is the device's own.
	Group devices.GroupName `json:"group,omitempty"`
	// Started says that it has ended what it ends, so a clock that goes back does not start it again.
	Started bool `json:"started,omitempty"`
}

// Overrides is a device's overrides, in the order of their making. A list
// never changes, and is held by pointer so that rows can be compared.
type Overrides []Override

// OverridesOf gives nil for none.
func OverridesOf(all []Override) *Overrides {
	if len(all) == 0 {
		return nil
	}
	return new(Overrides(all))
}

// All works on nil too.
func (o *Overrides) All() []Override {
	if o == nil {
		return nil
	}
	return *o
}

// Memory is the part of a device's row that changes without a request.
type Memory struct {
	Overrides *Overrides `json:"overrides,omitempty"`
	Fault     *Fault     `json:"fault,omitempty"`
	Hold      *Hold      `json:"hold,omitempty"`
	// Owed says the gateway may have left the device on. It is not set while an
	// enabled schedule implies as much, which spares the disk a write an edge.
	Owed bool `json:"owed,omitempty"`
	// Timed says that the plug may hold a timer from the gateway.
	Timed bool `json:"timed,omitempty"`
	// OnAt is the Unix time, in milliseconds, since which it has been on unless someone has switched it off.
	// It is stored late, and only for a plug that can tell of that.
	OnAt int64 `json:"on_at,omitempty"`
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
	// Timed is as in Memory, and Off says that only the timer is left to see to.
	Timed bool `json:"timed,omitempty"`
	Off   bool `json:"off,omitempty"`
}

// Vacated is what keeps a plug off while no device has it. The next to have it takes that over.
type Vacated struct {
	Hold      *Hold      `json:"hold,omitempty"`
	Overrides *Overrides `json:"overrides,omitempty"`
}

// Memory gives it as a device would hold it.
func (v *Vacated) Memory() Memory { return Memory{Hold: v.Hold, Overrides: v.Overrides} }

// TargetKind is the kind of thing that a revision is kept for.
type TargetKind uint8

// The kinds.
const (
	KindDevice TargetKind = iota
	KindDeviceSchedule
	KindGroupSchedule
	KindCalendar
)

// kindNames are how they are stored.
var kindNames = []string{KindDevice: "device", KindDeviceSchedule: "device_schedule", KindGroupSchedule: "group_schedule", KindCalendar: "calendar"}

// Target is one thing that a revision is kept for.
type Target struct {
	Kind TargetKind
	Name string
}

// DetailsOf is the target that stands for what the device verb sets.
func DetailsOf(id devices.ID) Target { return Target{KindDevice, string(id)} }

// ScheduleOf is the target that stands for a device's own schedule.
func ScheduleOf(id devices.ID) Target { return Target{KindDeviceSchedule, string(id)} }

// ScheduleOfGroup is the target that stands for a group's schedule.
func ScheduleOfGroup(name devices.GroupName) Target { return Target{KindGroupSchedule, string(name)} }

// CalendarNamed is the target that stands for a calendar.
func CalendarNamed(name schedule.CalendarName) Target { return Target{KindCalendar, string(name)} }

// Revision is the sender's number for a target. It outlives the target.
type Revision struct {
	Number *int64 // nil if none is stored
	// Modified says the target has since been changed without a number.
	Modified bool
	// Deleted is the Unix time at which the target was deleted; 0 while it exists.
	Deleted uint32
}

// ClockRecord is the last time that the gateway saw on a clock it trusted.
type ClockRecord struct {
	Seen   time.Time `json:"seen,omitzero"`
	BootID string    `json:"boot_id"`
	// Doubted is how long it has since run on one that it did not, rounded up.
	Doubted time.Duration `json:"doubted,omitempty"`
}

// AlertKey tells one standing alert from another.
type AlertKey string

// Alert is an alert that has been raised and not yet cleared.
type Alert struct {
	Kind    string       `json:"kind"`
	Subject string       `json:"subject,omitempty"`
	Device  devices.ID   `json:"device,omitempty"`
	Since   time.Time    `json:"since"`
	Detail  words.Phrase `json:"detail,omitzero"`
}

// OutboxItem waits in the outbox until a broker has taken it. It has one of its fields.
type OutboxItem struct {
	Event json.RawMessage `json:"event,omitempty"`
	// Deleted is a device whose retained messages must be cleared.
	Deleted devices.ID `json:"deleted,omitempty"`
}

// Digest stands for a request's id and bytes.
type Digest [16]byte

// Applied is a request that must not be applied again.
type Applied struct {
	Digest Digest
	At     int64 // Unix time
}

// Counter is the last reading of a device's energy counter that was counted.
type Counter struct {
	KWh float64   `json:"kwh"`
	At  time.Time `json:"at"`
}

// NoticeKey tells one notice from another.
type NoticeKey string

// Notice is an alert's raising or clearing that one destination has yet to take.
type Notice struct {
	// Number orders notices. No two that are waiting share one.
	Number int64 `json:"number"`
	// To is the destination's name, never its address.
	To      string    `json:"to"`
	Cleared bool      `json:"cleared,omitempty"`
	At      time.Time `json:"at"`
	Alert   Alert     `json:"alert"`
	// Name is what the alert's device was called then.
	Name string `json:"name,omitempty"`
	// Dropped counts the earlier notices that gave way to this one.
	Dropped int `json:"dropped,omitempty"`
}
