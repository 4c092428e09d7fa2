package simulation

import (
	"maps"
	"time"
)

// ledger is all that the gateway should have stored.
type ledger struct {
	entries map[string]entry
	applied *appliedRequest
	record  clockRecord
}

// appliedRequest is a list, newest first, which copies of a ledger share.
type appliedRequest struct {
	payload string
	older   *appliedRequest
}

// entry is a device, or the revision that a deleted one left.
type entry struct {
	exists   bool
	schedule *timetable
	quiet    quiet
	revision int // 0 if none
	modified bool
}

// quiet is a next_edge schedule's wait for its first edge.
type quiet struct {
	until time.Time
	steps int // of the clock, when the wait began; -1 if it may not have begun
}

func (l *ledger) clone() *ledger { return &ledger{maps.Clone(l.entries), l.applied, l.record} }

type request struct {
	verb, payload    string
	named, malformed bool
	changes          []change
}

// verdict is what a reply must say. An empty code is ok.
type verdict struct {
	code             string
	changed, created int
	duplicate        bool
}

type change interface {
	apply(m *model, l *ledger, now moment) verdict
}

// stage applies all of a request to a ledger, or none.
func (m *model) stage(l *ledger, r request, now moment) (total verdict) {
	if r.malformed {
		return verdict{code: "invalid"}
	}
	for a := l.applied; a != nil; a = a.older {
		if a.payload == r.payload {
			return verdict{duplicate: true}
		}
	}
	trial := l.clone()
	for _, c := range r.changes {
		v := c.apply(m, trial, now)
		if v.code != "" {
			return v
		}
		total.changed, total.created = total.changed+v.changed, total.created+v.created
	}
	if r.named {
		trial.applied = &appliedRequest{r.payload, l.applied}
	}
	*l = *trial
	return total
}

// revise is the table of revisions. If the change does not apply, v says why.
func (e *entry) revise(revision int, same bool) (v verdict, applies bool) {
	switch {
	case revision == 0:
		e.modified = e.revision != 0
	case revision < e.revision:
		return verdict{code: "stale"}, false
	case revision > e.revision || e.modified:
		e.revision, e.modified = revision, false
	case same:
		return verdict{}, false
	default:
		return verdict{code: "conflict"}, false
	}
	return verdict{changed: 1}, true
}

type setSchedule struct {
	id       string
	revision int
	plan     plan
}

func (s setSchedule) apply(m *model, l *ledger, now moment) verdict {
	e := l.entries[s.id]
	v, applies := e.revise(s.revision, e.schedule != nil && e.schedule.equal(s.plan))
	if !applies {
		return v
	}
	if !e.exists {
		v.created = 1
	}
	e.exists, e.schedule, e.quiet = true, &timetable{plan: s.plan, location: m.zone}, quiet{}
	if s.plan.zone != "" {
		e.schedule.location = must(time.LoadLocation(s.plan.zone))
	}
	if s.plan.nextEdge && m.trusted {
		_, edge := e.schedule.at(now.wall)
		if was := m.wanted(s.id, now)[0]; was.state != on {
			e.quiet = quiet{edge, m.steps}
		} else if was.optional {
			e.quiet = quiet{edge, -1}
		}
	}
	l.entries[s.id] = e
	return v
}

type deletion struct {
	id           string
	revision     int
	onlySchedule bool
}

func (d deletion) apply(_ *model, l *ledger, _ moment) verdict {
	e := l.entries[d.id]
	absent := !e.exists || (d.onlySchedule && e.schedule == nil)
	v, applies := e.revise(d.revision, absent)
	if !applies {
		return v
	}
	if absent {
		return verdict{code: "not_found"}
	}
	e.exists, e.schedule, e.quiet = d.onlySchedule, nil, quiet{}
	l.entries[d.id] = e
	return v
}
