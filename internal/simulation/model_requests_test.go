package simulation

import (
	"cmp"
	"maps"
	"strings"
	"time"
)

// ledger is all that the gateway should have stored.
type ledger struct {
	entries   map[string]entry
	owners    map[string]string // the device on each plug; replaced, never changed
	marks     map[string]marks  // as they stood when the commit began
	groups    map[string]group
	calendars map[string]calendar
	applied   *appliedRequest
	record    clockRecord
}

// appliedRequest is a list, newest first, which copies of a ledger share.
type appliedRequest struct {
	payload string
	older   *appliedRequest
}

// entry is a device, or the revision that a deleted one left.
type entry struct {
	exists   bool
	own      *plan
	schedule *timetable // that it follows
	quiet    quiet
	version  // of its own schedule

	plug, circuit, group string
	details              version
	locked               bool
	// These count the requests that ended its fault, and all its marks.
	resets, deletions int
	// These count the overrides that reached it, and those that named it.
	overrides, endedHolds int
}

type version struct {
	revision int // 0 if none
	modified bool
}

// quiet is a next_edge schedule's wait for its first edge.
type quiet struct {
	until time.Time
	steps int // of the clock, when the wait began; -1 if it may not have begun
}

func (l *ledger) clone() *ledger {
	return &ledger{maps.Clone(l.entries), l.owners, maps.Clone(l.marks), maps.Clone(l.groups), maps.Clone(l.calendars), l.applied, l.record}
}

type request struct {
	verb, payload    string
	named, malformed bool
	typed            bool // it comes from the command line
	changes          []change
}

// verdict is what a reply must say. An empty code is ok.
type verdict struct {
	code                      string
	changed, created, skipped int
	duplicate, held           bool
}

// or adds a reason to refuse. Which of several is given is left open.
func (v verdict) or(code string) verdict {
	return verdict{code: strings.TrimPrefix(v.code+"|"+code, "|")}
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
		total.skipped += v.skipped
		m.follow(trial, now)
	}
	if !trial.assignPlugs() {
		return verdict{code: "conflict"}
	}
	if r.named {
		trial.applied = &appliedRequest{r.payload, l.applied}
	}
	*l = *trial
	return total
}

// revise is the table of revisions. If the change does not apply, v says why.
func (e *version) revise(revision int, same bool) (v verdict, applies bool) {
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

func (s setSchedule) apply(_ *model, l *ledger, _ moment) verdict {
	e := l.entries[s.id]
	v, applies := e.revise(s.revision, samePlan(e.own, &s.plan))
	if l.lacksCalendar(s.plan) {
		return v.or("not_found")
	}
	if !applies {
		return v
	}
	if !e.exists {
		v.created, e.plug = 1, s.id
	}
	e.exists, e.own = true, &s.plan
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
	absent := !e.exists || (d.onlySchedule && e.own == nil)
	v, applies := e.revise(d.revision, absent)
	if !applies {
		return v
	}
	if absent {
		return verdict{code: "not_found"}
	}
	e.own = nil
	if !d.onlySchedule {
		if v, applies = e.details.revise(d.revision, false); !applies {
			return v
		}
		if e.locked {
			return verdict{code: "locked"}
		}
		e.exists, e.plug, e.circuit, e.group = false, "", "", ""
		e.deletions++
		delete(l.marks, d.id)
	}
	l.entries[d.id] = e
	return v
}

// setDevice leaves as they are the fields that are nil.
type setDevice struct {
	id                   string
	revision             int
	plug, circuit, group *string
	topicOnly            bool // it names no profile
}

func (s setDevice) apply(_ *model, l *ledger, _ moment) verdict {
	was := l.entries[s.id]
	e := was
	if !e.exists {
		e.exists, e.plug = true, s.id
	}
	if s.topicOnly && !isShelly(e.plug) {
		return verdict{code: "invalid"}
	}
	e.plug, e.circuit = *cmp.Or(s.plug, &e.plug), *cmp.Or(s.circuit, &e.circuit)
	e.group = *cmp.Or(s.group, &e.group)
	v, applies := e.details.revise(s.revision, e == was)
	if !applies {
		return v
	}
	if !was.exists {
		v.created = 1
	}
	l.entries[s.id] = e
	return v
}

// assignPlugs fails if two devices share one.
func (l *ledger) assignPlugs() bool {
	l.owners = map[string]string{}
	for id, e := range l.entries {
		if !e.exists {
			continue
		}
		if l.owners[e.plug] != "" {
			return false
		}
		l.owners[e.plug] = id
	}
	return true
}

type setLock struct {
	id      string
	locked  bool
	expires time.Time
}

func (s setLock) apply(m *model, l *ledger, now moment) verdict {
	e := l.entries[s.id]
	switch {
	case !e.exists:
		return verdict{code: "not_found"}
	case s.locked:
	case !m.trusted:
		return verdict{code: "unavailable"}
	case !now.wall.Before(s.expires):
		return verdict{code: "expired"}
	case l.marks[s.id].faulted:
		l.marks[s.id] = l.marks[s.id].reset()
		e.resets++
	}
	e.locked = s.locked
	l.entries[s.id] = e
	return verdict{changed: 1}
}
