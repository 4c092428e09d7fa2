package simulation

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// ledger is all that the gateway should have stored.
type ledger struct {
	entries   map[string]entry
	owners    map[string]string // the device at each address; replaced, never changed
	groups    map[string]group
	calendars map[string]calendar
	applied   *appliedRequest
	record    clockRecord
	moved     []string // devices that wait, and whose calendars this commit changes
	deeds     []deed   // of the request that made this copy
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
	keeps    bool       // own has the calendars of a group that it lost
	schedule *timetable // that it follows
	quiet    quiet
	version  // of its own schedule

	address, circuit, group string
	details                 version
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
	return &ledger{maps.Clone(l.entries), l.owners, maps.Clone(l.groups), maps.Clone(l.calendars), l.applied, l.record, l.moved, nil}
}

func (l *ledger) did(id string, d deed) {
	d.device, d.address = id, l.entries[id].address
	l.deeds = append(l.deeds, d)
}

func (l *ledger) hasApplied(r request) bool {
	for a := l.applied; a != nil; a = a.older {
		if a.payload == r.payload {
			return true
		}
	}
	return false
}

type request struct {
	verb, payload    string
	named, malformed bool
	device           string  // that its first item names, if any
	seen             []sight // one for each item, or none
	author
	changes []change
}

// sight is the etag that an item's author saw.
type sight struct{ device, group, etag string }

// verdict is what a reply must say. An empty code is ok.
type verdict struct {
	code             string
	changed, created int
	duplicate        bool
}

// or adds a reason to refuse. Which of several is given is left open.
func (v verdict) or(code string) verdict {
	return verdict{code: strings.TrimPrefix(v.code+"|"+code, "|")}
}

type change interface {
	apply(m *model, l *ledger, now moment) verdict
}

// stage applies a request to a copy of a ledger, which is spoilt if it is refused.
func (m *model) stage(l *ledger, r request, now moment) (total verdict) {
	if l.hasApplied(r) {
		return verdict{duplicate: true}
	}
	for _, c := range r.changes {
		v := c.apply(m, l, now)
		if v.code != "" {
			return v
		}
		total.changed, total.created = total.changed+v.changed, total.created+v.created
		m.follow(l, now)
	}
	before := l.owners
	if !l.assignPlugs() {
		return verdict{code: "conflict"}
	}
	l.noteMoves(before)
	if r.named {
		l.applied = &appliedRequest{r.payload, l.applied}
	}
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
	shared := l.groups[e.group].plan
	e.keeps = e.keeps && e.own != nil && s.plan.calendars == nil && (shared == nil || shared.calendars == nil)
	if e.keeps {
		s.plan.calendars = e.own.calendars
	}
	v, applies := e.revise(s.revision, samePlan(e.own, &s.plan))
	if l.lacksCalendar(s.plan) {
		return v.or("not_found")
	}
	if !applies {
		return v
	}
	if !e.exists {
		v.created, e.address = 1, s.id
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
		l.did(d.id, deed{act: deleting})
		e.exists, e.address, e.circuit, e.group = false, "", "", ""
	}
	l.entries[d.id] = e
	return v
}

// setDevice leaves as they are the fields that are nil.
type setDevice struct {
	id                      string
	revision                int
	address, circuit, group *string
}

func (s setDevice) apply(m *model, l *ledger, _ moment) verdict {
	was := l.entries[s.id]
	e := was
	if !e.exists {
		e.exists, e.address = true, s.id
	}
	if s.address != nil && m.config.plugFor(*s.address) == "" {
		return verdict{code: "invalid"}
	}
	e.address, e.circuit = *cmp.Or(s.address, &e.address), *cmp.Or(s.circuit, &e.circuit)
	e.group = *cmp.Or(s.group, &e.group)
	v, applies := e.details.revise(s.revision, e == was)
	if !applies {
		return v
	}
	if !was.exists {
		v.created = 1
	}
	if shared := l.groups[e.group].plan; e.group != was.group && (shared == nil || shared.calendars == nil) {
		e.keepCalendars(l.groups[was.group].plan)
	}
	if l.entries[s.id] = e; was.exists && e.address != was.address {
		l.did(s.id, deed{act: moving})
	}
	return v
}

// noteMoves leaves one move for each device that had a plug before a request, so a plug that it only passed through is untouched.
func (l *ledger) noteMoves(before map[string]string) {
	moved := map[string]bool{}
	l.deeds = slices.DeleteFunc(l.deeds, func(d deed) bool {
		moved[d.device] = moved[d.device] || d.act == moving
		return d.act == moving
	})
	for _, id := range slices.Sorted(maps.Values(before)) {
		if moved[id] {
			l.did(id, deed{act: moving})
		}
	}
	for _, address := range slices.Sorted(maps.Keys(l.owners)) {
		if id := l.owners[address]; moved[id] || id != before[address] {
			l.did(id, deed{act: arriving})
		}
	}
}

// assignPlugs fails if two devices share one.
func (l *ledger) assignPlugs() bool {
	l.owners = map[string]string{}
	for id, e := range l.entries {
		if !e.exists {
			continue
		}
		if l.owners[e.address] != "" {
			return false
		}
		l.owners[e.address] = id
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
		l.did(s.id, deed{act: locking, state: off})
	case !s.expires.IsZero() && !m.trusted:
		return verdict{code: "unavailable"}
	case !s.expires.IsZero() && !now.wall.Before(s.expires):
		return verdict{code: "expired"}
	default:
		l.did(s.id, deed{act: unlocking})
	}
	return verdict{changed: 1}
}

func (r request) locks() (ids []string) {
	for _, c := range r.changes {
		if s, ok := c.(setLock); ok && s.locked {
			ids = append(ids, s.id)
		}
	}
	return ids
}
