package gateway

import (
	"slices"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
)

// MaxCalendars is the most calendars that one gateway keeps.
const MaxCalendars = 200

// calendars holds the stored calendars, and which of them are in use.
type calendars struct {
	byName  map[schedule.CalendarName]*schedule.Calendar
	uses    map[schedule.CalendarName]int // by stored schedules
	changed bool                          // since their alerts were last examined
}

func namedBy(s *schedule.Schedule) []schedule.CalendarName {
	if s == nil {
		return nil
	}
	return s.Calendars
}

func (k *calendars) moveUses(old, s *schedule.Schedule) {
	for _, name := range namedBy(s) {
		k.uses[name]++
		k.changed = k.changed || k.uses[name] == 1
	}
	for _, name := range namedBy(old) {
		if k.uses[name]--; k.uses[name] == 0 {
			delete(k.uses, name)
			k.changed = true
		}
	}
}

func (d *draft) moveUses(old, s *schedule.Schedule) {
	for _, name := range namedBy(old) {
		put(d, d.uses, name, d.uses[name]-1)
	}
	for _, name := range namedBy(s) {
		put(d, d.uses, name, d.uses[name]+1)
	}
}

func (d *draft) calendar(name schedule.CalendarName) *schedule.Calendar {
	if calendar, staged := d.batch.Calendars[name]; staged {
		return calendar
	}
	return d.core.calendars.byName[name]
}

// calendarsOf names the calendars that a schedule follows: its own, else those
// of its device's group's schedule, which may be nil, else the site's.
func (c *Core) calendarsOf(s, group *schedule.Schedule) []schedule.CalendarName {
	switch {
	case s.Calendars != nil:
		return s.Calendars
	case namedBy(group) != nil:
		return group.Calendars
	}
	return c.settings.Calendars
}

// timetable is [Core.timetable] as the draft would leave it, for a member of a group.
func (d *draft) timetable(s *schedule.Schedule, group devices.GroupName) schedule.Timetable {
	timetable := d.core.timetable(s, d.groupSchedule(group))
	if following, ok := timetable.Exceptions.(*schedule.Following); ok && len(d.batch.Calendars) > 0 {
		following.Calendars = map[schedule.CalendarName]*schedule.Calendar{}
		for _, name := range following.Names {
			following.Calendars[name] = d.calendar(name)
		}
	}
	return timetable
}

// moveWaits keeps devices that wait for a first edge waiting for it, when the
// draft changes the calendars that they follow and so moves that edge.
func (d *draft) moveWaits() {
	c := d.core
	if !c.trust.trusted {
		return
	}
	var waiting []devices.ID
	for id, row := range d.batch.Devices {
		if row != nil && !row.QuietUntil.IsZero() {
			waiting = append(waiting, id)
		}
	}
	if len(d.batch.Calendars)+len(d.batch.Groups) > 0 {
		for _, u := range c.units {
			if !u.QuietUntil.IsZero() {
				waiting = append(waiting, u.ID)
			}
		}
	}
	for _, id := range waiting {
		row := d.device(id)
		if s := active(d.scheduleOf(row)); s != nil && !row.QuietUntil.IsZero() {
			if _, edge := d.timetable(s, row.Group).At(c.now.Wall); !edge.Equal(row.QuietUntil) {
				row.QuietUntil = edge
				changed := row.Changed
				d.setDevice(id, row)
				row.Changed = changed // no request made this change
			}
		}
	}
}

func (c *Core) applyCalendars(d *draft) {
	for name, calendar := range d.batch.Calendars {
		if c.calendars.byName[name] = calendar; calendar == nil {
			delete(c.calendars.byName, name)
		}
		c.calendars.changed = true
		c.sweepAll()
	}
}

// watchCalendars raises an alert on a calendar's last date, which is before it
// can miss a holiday.
func (c *Core) watchCalendars() {
	c.calendars.changed = false
	inUse := append(sortedKeys(c.calendars.uses), c.settings.Calendars...)
	today := schedule.DateOf(c.now.Wall, c.settings.Zone)
	for _, name := range inUse {
		id, calendar := alertID{kind: AlertCalendar, subject: string(name)}, c.calendars.byName[name]
		if calendar == nil {
			c.raise(id, "it has not been imported")
			continue
		}
		switch last, ok := calendar.Last(); {
		case !ok:
			c.raise(id, "it is empty")
		case !c.trust.trusted:
		case last <= today:
			c.raise(id, "its last is "+last.String())
		default:
			c.clear(id)
		}
	}
	if c.alerts.counts[AlertCalendar] == 0 {
		return
	}
	for _, key := range sortedKeys(c.alerts.standing) {
		if id := idOf(c.alerts.standing[key]); id.kind == AlertCalendar && !slices.Contains(inUse, schedule.CalendarName(id.subject)) {
			c.clear(id)
		}
	}
}
