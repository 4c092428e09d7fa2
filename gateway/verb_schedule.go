package gateway

import (
	"fmt"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// SetSchedule replaces the schedule of a group, or of a device, which it creates if needed.
type SetSchedule struct {
	Device   devices.ID
	Group    devices.GroupName // instead of Device
	Revision *int64
	Schedule schedule.Schedule
}

func (s SetSchedule) stage(d *draft) *Error {
	target, old := store.ScheduleOfGroup(s.Group), d.groupSchedule(s.Group)
	var row *store.DeviceRow
	if s.Group == "" {
		row = d.deviceOrNew(s.Device)
		target, old = store.ScheduleOf(s.Device), row.Schedule
	}
	if applies, err := d.admit(target, s.Revision, s.Schedule.Equal(old)); !applies {
		return err
	}
	for i, name := range s.Schedule.Calendars {
		if d.calendar(name) == nil {
			return refuse(CodeNotFound, fmt.Sprintf("calendars[%d]", i), "calendar.unsent", name)
		}
	}
	d.warnOfSchedule(s)
	stored := new(s.Schedule)
	if row == nil {
		d.setGroup(s.Group, stored)
	} else {
		row.Schedule = stored
		d.setDevice(s.Device, row)
	}
	d.changed(store.Entry{Kind: EntrySchedule, Device: s.Device, Group: s.Group, Detail: stored.String()})
	return nil
}

// quietUntil gives the time until which a device's new schedule leaves it
// alone; zero if it applies at once.
func (d *draft) quietUntil(row *store.DeviceRow) time.Time {
	c, s := d.core, active(d.scheduleOf(row))
	if s == nil || s.Apply != schedule.ApplyNextEdge || !c.trust.trusted {
		return time.Time{}
	}
	if u := c.byID[row.ID]; u != nil && rules.Decide(c.facts(u), c.now.Wall, false).State == devices.On {
		return time.Time{}
	}
	_, edge := d.timetable(s, row.Group).At(c.now.Wall)
	return edge
}
