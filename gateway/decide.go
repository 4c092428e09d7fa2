package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// factsOf gathers what the rules need to know of a device.
func (c *Core) factsOf(device *store.Device, memory store.Memory) rules.Facts {
	f := c.bareFacts(device, memory)
	if c.isScheduled(device) {
		f.Timetable = c.timetableOf(device)
	}
	return f
}

// facts is [Core.factsOf] for a row that follows s, as the draft would leave it.
func (d *draft) facts(row *store.DeviceRow, s *schedule.Schedule) rules.Facts {
	f := d.core.bareFacts(&row.Device, row.Memory)
	if active(s) != nil {
		f.Timetable = d.timetable(s, row.Group)
	}
	return f
}

func (c *Core) bareFacts(device *store.Device, memory store.Memory) rules.Facts {
	f := rules.Facts{Lock: device.Lock, Memory: memory, QuietUntil: device.QuietUntil, LongestHold: c.settings.Policy.Hold}
	if f.Clock.Trusted = c.trust.trusted; !f.Clock.Trusted {
		f.Clock.GraceEnd = c.wallOf(c.trust.graceEnd)
	}
	return f
}

func (c *Core) facts(u *unit) rules.Facts { return c.factsOf(&u.Device, u.memory) }

// active gives a schedule if it is enabled, else nil.
func active(s *schedule.Schedule) *schedule.Schedule {
	if s == nil || !s.Enabled {
		return nil
	}
	return s
}

func (c *Core) isScheduled(d *store.Device) bool { return active(c.scheduleOf(d)) != nil }

// timetableOf needs a device that follows a schedule.
func (c *Core) timetableOf(d *store.Device) schedule.Timetable {
	return c.timetable(c.scheduleOf(d), c.groups.schedules[d.Group])
}

// timetable places a schedule in its zone and calendars. group is as for calendarsOf.
func (c *Core) timetable(s, group *schedule.Schedule) schedule.Timetable {
	timetable := schedule.Timetable{Windows: s.Windows, Zone: c.zoneOf(s)}
	if names := c.calendarsOf(s, group); len(names) > 0 {
		timetable.Exceptions = &schedule.Following{Names: names, Calendars: c.calendars.byName, WorkdayAs: s.WorkdayAs}
	}
	return timetable
}

// zoneOf gives a schedule's zone. Names are checked when stored, and zone
// data is built in, so only a schedule that names none gets the gateway's.
func (c *Core) zoneOf(s *schedule.Schedule) *time.Location {
	if s != nil && s.Timezone != "" {
		if zone, err := schedule.LoadZone(s.Timezone); err == nil {
			return zone
		}
	}
	return c.settings.Zone
}

// shownTime gives a time as a device's messages show it.
func (c *Core) shownTime(u *unit, t time.Time) time.Time {
	return t.Truncate(time.Second).In(c.zoneOf(c.scheduleOf(&u.Device)))
}

// nextEdge looks ahead to the next change of the wanted state, if any.
func (c *Core) nextEdge(u *unit) *Edge {
	f := c.facts(u)
	at, state := rules.NextChange(f, rules.Decide(f, c.now.Wall, false))
	if at.IsZero() {
		return nil
	}
	return &Edge{At: c.shownTime(u, at), State: state}
}
