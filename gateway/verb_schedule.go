package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// SetSchedule replaces a device's schedule, and creates the device if needed.
type SetSchedule struct {
	Device   devices.ID
	Revision *int64
	Schedule schedule.Schedule
}

func (s SetSchedule) stage(d *draft) *Error {
	row := d.deviceOrNew(s.Device)
	if applies, err := d.admit(store.ScheduleOf(s.Device), s.Revision, s.Schedule.Equal(row.Schedule)); !applies {
		return err
	}
	row.Schedule = &s.Schedule
	row.QuietUntil = d.quietUntil(s.Device, row.Schedule)
	d.setDevice(s.Device, row)
	d.outcome.Changed++
	return nil
}

// quietUntil gives the time until which a new schedule leaves a device alone;
// zero if it applies at once.
func (d *draft) quietUntil(id devices.ID, s *schedule.Schedule) time.Time {
	c := d.core
	if !s.Enabled || s.Apply != schedule.ApplyNextEdge || !c.trust.trusted {
		return time.Time{}
	}
	if u := c.byID[id]; u != nil && c.decide(u, c.now.Wall, false).state == devices.On {
		return time.Time{}
	}
	_, edge := c.timetable(s).At(c.now.Wall)
	return edge
}
