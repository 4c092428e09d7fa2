package simulation

import "time"

const (
	usualOverride = 2 * time.Hour
	longestOn     = day
)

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
	if !m.trusted && (!s.from.IsZero() || !s.until.IsZero()) {
		refusal = refusal.or("unavailable")
	}
	d := s.deed(m, entry{}, now)
	if s.state != none && !now.wall.Before(d.until) {
		refusal = refusal.or("expired")
	}
	if s.state != none && (!d.until.After(d.from) || (s.state == on && d.until.Sub(d.from) > longestOn)) {
		refusal = refusal.or("invalid")
	}
	if refusal.code != "" {
		return refusal
	}
	for _, id := range ids {
		l.did(id, s.deed(m, l.entries[id], now))
	}
	return verdict{changed: 1}
}

// deed fills in the times that a request leaves out, for one device.
func (s setOverride) deed(m *model, e entry, now moment) deed {
	if s.state == none {
		return deed{act: withdrawing, group: s.group}
	}
	d := deed{act: overriding, state: s.state, group: s.group, from: s.from, until: s.until, fresh: !m.trusted}
	if d.from.IsZero() {
		d.from = now.wall.Add(s.in)
	}
	d.booked = d.from.After(now.wall)
	if s.length != 0 {
		d.until = d.from.Add(s.length)
	}
	if d.until.IsZero() {
		d.until = m.nextEdgeBy(e, d.from, d.from.Add(usualOverride))
	}
	return d
}

// nextEdgeBy is a device's first edge after from, if that is known and comes before limit.
func (m *model) nextEdgeBy(e entry, from, limit time.Time) time.Time {
	if limit = limit.Truncate(time.Second); e.scheduled() && m.trusted {
		if _, edge := e.schedule.work(from); !edge.IsZero() && edge.Before(limit) {
			return edge
		}
	}
	return limit
}

// nextOn is the next on edge of a device's schedule; zero if none is known.
func (m *model) nextOn(id string, now moment) time.Time {
	e := m.live.entries[id]
	if !e.scheduled() || !m.trusted {
		return time.Time{}
	}
	isOn, edge := e.schedule.at(now.wall)
	if isOn && !edge.IsZero() {
		_, edge = e.schedule.later(edge)
	}
	return edge
}
