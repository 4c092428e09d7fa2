package api

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
)

// SetSchedule replaces the schedule of a group, or of a device, which it creates if needed.
type SetSchedule struct {
	Device   devices.ID
	Group    devices.GroupName // instead of Device
	Revision *int64
	Schedule schedule.Schedule
}

// Target is what the change is about.
func (c SetSchedule) Target() Target { return Target{Device: c.Device, Group: c.Group} }

// SetDevice describes a device, and creates it if needed.
type SetDevice struct {
	Device   devices.ID
	Revision *int64
	Details  devices.Patch
	// Adopted says that a press may have left its plug on, so that it is owed an off.
	Adopted bool
}

// Target is what the change is about.
func (c SetDevice) Target() Target { return Target{Device: c.Device} }

// SetCalendar replaces a calendar, or with Add adds to it. It creates one if needed.
type SetCalendar struct {
	Name     schedule.CalendarName
	Revision *int64
	Entries  []schedule.Entry
	Add      bool
}

// Target is what the change is about.
func (c SetCalendar) Target() Target { return Target{Calendar: c.Name} }

// MaxOverrideOn is the longest that an override keeps a heater on.
const MaxOverrideOn = 24 * time.Hour

// SetOverride overrides the schedule of a device, or of a group's present members.
type SetOverride struct {
	Device devices.ID
	Group  devices.GroupName // instead of Device
	State  devices.State     // None only clears
	// It starts at From, or if that is zero after In.
	From time.Time
	In   time.Duration
	// It ends at Until, or if that is zero after For; with neither, at the next edge or after 2 hours.
	Until time.Time
	For   time.Duration
}

// Target is what the change is about.
func (c SetOverride) Target() Target { return Target{Device: c.Device, Group: c.Group} }

// SetLock locks a device off, or ends its lock and any fault.
type SetLock struct {
	Device devices.ID
	Locked bool
	Note   string
	// Expires, unless zero, is when an unlock has waited too long to be safe.
	Expires time.Time
}

// Target is what the change is about.
func (c SetLock) Target() Target { return Target{Device: c.Device} }

// DeleteDevice removes a device, or only its schedule.
type DeleteDevice struct {
	Device       devices.ID
	Revision     *int64
	OnlySchedule bool
}

// Target is what the change is about.
func (c DeleteDevice) Target() Target { return Target{Device: c.Device} }

// DeleteGroupSchedule removes a group's schedule. Its members stay in it.
type DeleteGroupSchedule struct {
	Group    devices.GroupName
	Revision *int64
}

// Target is what the change is about.
func (c DeleteGroupSchedule) Target() Target { return Target{Group: c.Group} }

// DeleteCalendar removes a calendar that nothing follows.
type DeleteCalendar struct {
	Name     schedule.CalendarName
	Revision *int64
}

// Target is what the change is about.
func (c DeleteCalendar) Target() Target { return Target{Calendar: c.Name} }
