package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
)

// ScheduleWarnings gives the warnings about a schedule's own content that a
// gateway with these settings would give at now. Only their zone matters.
func ScheduleWarnings(s schedule.Schedule, settings Settings, now time.Time) []Warning {
	d := (&Core{settings: settings, now: Now{Wall: now}}).live()
	d.warnOfSchedule(SetSchedule{Schedule: s})
	return d.slips.first()
}

// ScheduleWarnings gives those about the schedule that a device follows, if it follows one.
func (c *Core) ScheduleWarnings(id devices.ID) []Warning {
	u := c.byID[id]
	if u == nil || !c.isScheduled(&u.Device) {
		return nil
	}
	return ScheduleWarnings(*c.scheduleOf(&u.Device), c.settings, c.now.Wall)
}
