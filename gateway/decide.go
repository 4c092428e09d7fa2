package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// decision is the state wanted at an instant.
type decision struct {
	state  devices.State
	reason devices.Reason
	// recheck is the first time at which the decision may differ; zero if never.
	recheck time.Time
}

// rule gives one reason's opinion on a device at t, with no reason if it has
// none. Either way, recheck says when that may change.
type rule func(c *Core, u *unit, t time.Time) decision

// rules is in order of rank: the first with an opinion decides.
var rules = [...]rule{(*Core).byLock, (*Core).byFault, (*Core).byButton, (*Core).byOverride, (*Core).byClock, (*Core).bySchedule}

// decide is the only source of a wanted state. It changes nothing.
func (c *Core) decide(u *unit, t time.Time, owed bool) decision {
	var recheck time.Time
	for _, apply := range rules {
		d := apply(c, u, t)
		recheck = earliest(recheck, d.recheck)
		if d.reason != "" {
			return decision{d.state, d.reason, recheck}
		}
	}
	if owed {
		return decision{devices.Off, devices.ReasonRelease, recheck}
	}
	return decision{devices.None, devices.ReasonNone, recheck}
}

func (*Core) byLock(u *unit, _ time.Time) decision {
	if u.Lock == nil {
		return decision{}
	}
	return decision{state: devices.Off, reason: devices.ReasonLock}
}

func (*Core) byFault(u *unit, _ time.Time) decision {
	if u.memory.Fault == nil {
		return decision{}
	}
	return decision{state: devices.Off, reason: devices.ReasonFault}
}

func (c *Core) bySchedule(u *unit, t time.Time) decision {
	if !c.isScheduled(&u.Device) {
		return decision{}
	}
	on, until := c.timetableOf(&u.Device).At(t)
	if isQuiet(&u.Device, t, until) {
		return decision{recheck: u.QuietUntil}
	}
	return decision{devices.StateOf(on), devices.ReasonSchedule, until}
}

// isQuiet says a device still waits for its schedule's first edge. An edge
// before the one awaited means that the clock has been set back.
func isQuiet(d *store.Device, t, nextEdge time.Time) bool {
	return t.Before(d.QuietUntil) && !nextEdge.Before(d.QuietUntil)
}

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
	if edge := c.edgeAfter(u, c.decide(u, c.now.Wall, false)); !edge.At.IsZero() {
		return &edge
	}
	return nil
}

// edgeAfter gives the first change from a decision; the zero Edge if there is none.
func (c *Core) edgeAfter(u *unit, current decision) Edge {
	// Every rule but the schedule has at most two boundaries, so this ends soon.
	for !current.recheck.IsZero() {
		at := current.recheck
		next := c.decide(u, at, current.state == devices.On)
		if next.state != current.state && next.state != devices.None {
			return Edge{At: c.shownTime(u, at), State: next.state}
		}
		current = next
	}
	return Edge{}
}
