package simulation

import "time"

const (
	usualOverride = 2 * time.Hour
	longestOn     = day
)

type override struct {
	state       state // none if there is no override
	from, until time.Time
	fresh       bool // made while the clock was untrusted, which it still is
}

func (o override) covers(t time.Time) bool { return !t.Before(o.from) && t.Before(o.until) }

func (o override) shifted(step time.Duration) override {
	if o.fresh {
		o.from, o.until = o.from.Add(step), o.until.Add(step)
	}
	return o
}

// setOverride names a device or a group. Its times are zero where it gives none.
type setOverride struct {
	id, group   string
	state       state
	from, until time.Time
	in, length  time.Duration
}

func (s setOverride) apply(m *model, l *ledger, now moment) verdict {
	var refusal verdict
	ids := []string{s.id}
	if s.group != "" {
		ids = l.members(s.group)
	}
	if len(ids) == 0 || !l.entries[ids[0]].exists {
		refusal = refusal.or("not_found")
	}
	barred := func(id string) bool { return s.state == on && (l.entries[id].locked || l.marks[id].faulted) }
	if s.group == "" && barred(s.id) {
		refusal = refusal.or("locked")
	}
	if !m.trusted && (!s.from.IsZero() || !s.until.IsZero()) {
		refusal = refusal.or("unavailable")
	}
	o := s.span(m, entry{}, now)
	if s.state != none && !now.wall.Before(o.until) {
		refusal = refusal.or("expired")
	}
	if s.state != none && (!o.until.After(o.from) || (s.state == on && o.until.Sub(o.from) > longestOn)) {
		refusal = refusal.or("invalid")
	}
	if refusal.code != "" {
		return refusal
	}
	v := verdict{changed: 1}
	for _, id := range ids {
		if barred(id) {
			v.skipped++
			continue
		}
		e, k := l.entries[id], l.marks[id]
		k.override = s.span(m, e, now)
		if e.overrides++; s.group == "" {
			k.hold = hold{}
			e.endedHolds++
		}
		l.entries[id], l.marks[id] = e, k
	}
	return v
}

// span fills in the times that a request leaves out, for one device.
func (s setOverride) span(m *model, e entry, now moment) override {
	if s.state == none {
		return override{}
	}
	o := override{s.state, s.from, s.until, !m.trusted}
	if o.from.IsZero() {
		o.from = now.wall.Add(s.in)
	}
	if s.length != 0 {
		o.until = o.from.Add(s.length)
	}
	if !o.until.IsZero() {
		return o
	}
	if o.until = o.from.Add(usualOverride).Truncate(time.Second); e.scheduled() && m.trusted {
		if _, edge := e.schedule.work(o.from); !edge.IsZero() && edge.Before(o.until) {
			o.until = edge
		}
	}
	return o
}

func (m *model) byOverride(s seat, now moment) wish {
	switch o := m.marks[s.id].override; {
	case !o.covers(now.wall), o.state == on && !m.trusted && !o.fresh:
		return wish{}
	case o.state == on:
		return m.onUntil(s, "override", o.until, now)
	}
	return wish{state: off, reason: "override"}
}

// onUntil is an on that lasts to end, and for as long as the override and the schedule then carry it on.
func (m *model) onUntil(s seat, reason string, end time.Time, now moment) wish {
	e, o := m.live.entries[s.id], m.marks[s.id].override
	w := wish{state: on, reason: reason, anyUntil: !m.trusted || (reason != "schedule" && now.wall.Before(e.quiet.until))}
	for !end.IsZero() {
		if o.covers(end) {
			if o.state == off {
				break
			}
			end = o.until
			continue
		}
		if !e.scheduled() {
			break
		}
		ask := e.schedule.later
		if end.Equal(now.wall) {
			ask = e.schedule.at
		}
		isOn, edge := ask(end)
		if !isOn {
			break
		}
		if o.state == off && o.from.After(end) && (edge.IsZero() || o.from.Before(edge)) {
			edge = o.from
		}
		end = edge
	}
	w.until = end.Truncate(time.Second)
	return w
}

// tendOverrides drops for good those that are known to have ended.
func (m *model) tendOverrides(now moment) {
	for id, k := range m.marks {
		if (m.trusted || k.override.fresh) && !now.wall.Before(k.override.until) {
			k.override = override{}
		}
		k.override.fresh = k.override.fresh && !m.trusted
		m.marks[id] = k
	}
}
