package simulation

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// group is a group's schedule, or the revision that a deleted one left.
type group struct {
	plan *plan
	version
}

// calendar is a stored one, or the revision that a deleted one left.
type calendar struct {
	exists bool
	days   []dates
	version
}

// dates is an entry of a calendar. Its ends are midnights in UTC.
type dates struct {
	from, to time.Time
	as       string
}

// calendarsOf gives the names that a plan follows in a group.
func (m *model) calendarsOf(l *ledger, p *plan, groupName string) []string {
	if p.calendars != nil {
		return p.calendars
	}
	if shared := l.groups[groupName].plan; shared != nil && shared.calendars != nil {
		return shared.calendars
	}
	return m.siteCalendars
}

// keepCalendars lets a device with its own hours keep the holidays of a group that it loses.
func (e *entry) keepCalendars(lost *plan) {
	if e.own != nil && e.own.calendars == nil && lost != nil && len(lost.calendars) > 0 {
		own := *e.own
		own.calendars = lost.calendars
		e.own, e.modified, e.keeps = &own, e.revision != 0, true
	}
}

// follow gives each device the timetable that its own schedule, its group's and their calendars make.
func (m *model) follow(l *ledger, now moment) {
	for id, e := range l.entries {
		p, was := e.own, e.schedule
		if p == nil {
			p = l.groups[e.group].plan
		}
		if p == nil {
			e.schedule, e.quiet = nil, quiet{}
			l.entries[id] = e
			continue
		}
		var days []dates
		for _, name := range slices.Backward(m.calendarsOf(l, p, e.group)) {
			days = append(days, l.calendars[name].days...)
		}
		if was != nil && was.plan == p && slices.Equal(was.days, days) {
			continue
		}
		e.schedule = &timetable{plan: p, days: days, location: m.zone}
		if p.zone != "" {
			e.schedule.location = must(time.LoadLocation(p.zone))
		}
		if was == nil || was.plan != p {
			e.quiet = m.wait(id, e.schedule, now)
		} else if now.wall.Before(e.quiet.until) && m.trusted {
			l.moved = append(slices.Clip(l.moved), id)
		} else if !m.trusted && !e.quiet.until.IsZero() {
			// The wait may move to the new edge once the clock is trusted.
			_, edge := e.schedule.work(e.quiet.until.Add(-time.Second))
			e.quiet = quiet{cmp.Or(edge, e.quiet.until), -1}
		}
		l.entries[id] = e
	}
}

// moveWaits follows the edges that calendars have moved. A commit is one change, so only its result counts.
func (l *ledger) moveWaits(now moment) {
	for _, id := range l.moved {
		if e := l.entries[id]; now.wall.Before(e.quiet.until) {
			_, e.quiet.until = e.schedule.at(now.wall)
			l.entries[id] = e
		}
	}
	l.moved = nil
}

// wait is how long a device is left alone when it starts to follow a timetable.
func (m *model) wait(id string, tt *timetable, now moment) quiet {
	if !tt.nextEdge || !m.trusted {
		return quiet{}
	}
	_, edge := tt.at(now.wall)
	if was := m.decide(seat{id: id}, now)[0]; was.state != on && was.reason != "budget" {
		return quiet{edge, m.steps}
	} else if was.optional {
		return quiet{edge, -1}
	}
	return quiet{}
}

func (l *ledger) lacksCalendar(p plan) bool {
	return slices.ContainsFunc(p.calendars, func(name string) bool { return !l.calendars[name].exists })
}

// calendarsInUse lists those that the configuration or a stored schedule names.
func (m *model) calendarsInUse(l *ledger) []string {
	names := slices.Clone(m.siteCalendars)
	for _, e := range l.entries {
		if e.own != nil {
			names = append(names, e.own.calendars...)
		}
	}
	for _, g := range l.groups {
		if g.plan != nil {
			names = append(names, g.plan.calendars...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (m *model) calendarAlerts(now moment) (names []string) {
	year, month, date := now.wall.In(m.zone).Date()
	today := time.Date(year, month, date, 0, 0, 0, 0, time.UTC)
	for _, name := range m.calendarsInUse(m.live) {
		if !slices.ContainsFunc(m.live.calendars[name].days, func(d dates) bool { return d.to.After(today) }) {
			names = append(names, "calendar//"+name)
		}
	}
	return names
}

func (l *ledger) members(groupName string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l.entries)), func(id string) bool { return l.entries[id].group != groupName })
}

type setGroupSchedule struct {
	name     string
	revision int
	plan     *plan // nil deletes it
}

func (s setGroupSchedule) apply(_ *model, l *ledger, _ moment) verdict {
	g := l.groups[s.name]
	v, applies := g.revise(s.revision, samePlan(g.plan, s.plan))
	switch {
	case s.plan != nil && l.lacksCalendar(*s.plan):
		return v.or("not_found")
	case !applies:
		return v
	case s.plan == nil && g.plan == nil:
		return verdict{code: "not_found"}
	}
	for _, id := range l.members(s.name) {
		if e := l.entries[id]; s.plan == nil {
			e.keepCalendars(g.plan)
			l.entries[id] = e
		}
	}
	if g.plan = nil; s.plan != nil {
		g.plan = new(*s.plan) // a repeat is a new schedule too
	}
	l.groups[s.name] = g
	return v
}

type setCalendar struct {
	name     string
	revision int
	days     []dates
	deleted  bool
}

func (s setCalendar) apply(m *model, l *ledger, _ moment) verdict {
	c := l.calendars[s.name]
	v, applies := c.revise(s.revision, c.exists != s.deleted && slices.Equal(c.days, s.days))
	switch {
	case !applies:
		return v
	case s.deleted && !c.exists:
		return verdict{code: "not_found"}
	case s.deleted && slices.Contains(m.calendarsInUse(l), s.name):
		return verdict{code: "conflict"}
	}
	c.exists, c.days = !s.deleted, s.days
	l.calendars[s.name] = c
	return v
}
