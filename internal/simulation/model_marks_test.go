package simulation

import (
	"maps"
	"slices"
	"time"
)

const (
	longestHold = 2 * time.Hour
	smallStep   = time.Minute // back, which ends no hold
	stuckAfter  = 5 * time.Second
)

// marks take effect at once, and reach the disk with the next commit.
type marks struct {
	faulted  bool
	hold     hold
	override override // but a new one waits for its commit
}

func (k marks) reset() marks { return marks{hold: k.hold, override: k.override} }

type hold struct {
	state state // none if there is no hold
	since time.Time
	until time.Time // zero if it has no end
	fresh bool      // made in this run, while the clock was untrusted
}

// writing is a commit under way.
type writing struct {
	began   time.Duration
	locks   []string        // that it will store
	held    map[string]bool // locks that took hold since it began
	stepped time.Duration   // how far the untrusted clock was set since
}

func (m *model) beginWrite(now moment) *ledger {
	m.writing = &writing{began: now.elapsed, held: map[string]bool{}}
	draft := m.live.clone()
	draft.marks = maps.Clone(m.marks)
	for id := range m.held {
		e := draft.entries[id]
		e.locked = true
		draft.entries[id] = e
	}
	return draft
}

func (m *model) endWrite(written bool) {
	was, held, stepped := m.live, m.writing.held, m.writing.stepped
	if m.writing = nil; !written {
		return
	}
	m.live, m.held = m.durable, held
	for id, e := range m.live.entries {
		if e.deletions != was.entries[id].deletions {
			delete(m.marks, id)
		} else if e.resets != was.entries[id].resets {
			m.marks[id] = m.marks[id].reset()
		}
		k := m.marks[id]
		if e.overrides != was.entries[id].overrides {
			k.override = m.live.marks[id].override.shifted(stepped)
		}
		if e.endedHolds != was.entries[id].endedHolds {
			k.hold = hold{}
		}
		if m.marks[id] = k; k == (marks{}) {
			delete(m.marks, id)
		}
		if !e.exists {
			delete(m.held, id)
		}
	}
	for plug, view := range m.plugs {
		if m.live.owners[plug] != was.owners[plug] {
			view.changeHands()
		}
	}
}

func (r request) locks() (ids []string) {
	for _, c := range r.changes {
		if s, ok := c.(setLock); ok && s.locked {
			ids = append(ids, s.id)
		}
	}
	return ids
}

// holdLocks takes a request that the disk did not, and says if a lock took hold.
func (m *model) holdLocks(r request) (held bool) {
	for _, id := range r.locks() {
		if m.live.entries[id].exists {
			held, m.held[id] = true, true
			if m.writing != nil {
				m.writing.held[id] = true
			}
		}
	}
	return held
}

// isLocked counts a lock that has waited too long for its commit.
func (m *model) isLocked(id string, now moment) bool {
	e, w := m.live.entries[id], m.writing
	return e.locked || m.held[id] || (e.exists && w != nil && now.elapsed-w.began >= stuckAfter && slices.Contains(w.locks, id))
}

func (m *model) isBarred(plug string, now moment) bool {
	id := m.live.owners[plug]
	return m.isLocked(id, now) || m.marks[id].faulted
}

// latch takes a press just before a fault to have been the fault's doing.
func (m *model) latch(plug string, now moment) {
	id := m.live.owners[plug]
	k := m.marks[id]
	if id == "" || k.faulted {
		return
	}
	if k.faulted = true; now.wall.Sub(k.hold.since).Abs() <= settleTime {
		k.hold = hold{}
	}
	m.marks[id] = k
}

func (m *model) byLock(s seat, now moment) wish {
	if m.isLocked(s.id, now) {
		return wish{state: off, reason: "lock"}
	}
	return wish{}
}

func (m *model) byFault(s seat, _ moment) wish {
	if m.marks[s.id].faulted {
		return wish{state: off, reason: "fault"}
	}
	return wish{}
}

func (m *model) byButton(s seat, now moment) wish {
	h := m.marks[s.id].hold
	switch {
	case h.state == off:
		return wish{state: off, reason: "button"}
	case h.state == none || (!m.trusted && !h.fresh):
		return wish{}
	}
	return m.onUntil(s, "button", h.until, now)
}

// press ends any hold, and starts one if the rules beneath disagree.
func (m *model) press(r report, now moment) {
	s, chosen := seat{m.live.owners[r.plug], r.plug}, r.state
	k := marks{override: m.marks[s.id].override}
	m.marks[s.id] = k
	beneath := m.byOverride(s, now)
	if beneath.reason == "" {
		beneath = m.byClock(s, now)
	}
	if beneath.reason == "" {
		beneath = m.bySchedule(s, now)
	}
	if beneath.optional && r.leftAlone {
		beneath = wish{}
	}
	d := m.debts[s.plug]
	d.last, d.lastUntil, d.owed, d.suspected = chosen, time.Time{}, chosen == on && beneath.state != none, true
	m.debts[s.plug] = d
	if beneath.state == chosen || beneath.state == none {
		return
	}
	h := hold{state: chosen, since: now.wall, until: m.nextOn(s.id, now), fresh: !m.trusted}
	if e := m.live.entries[s.id]; chosen == on && e.scheduled() && m.trusted {
		_, h.until = e.schedule.at(now.wall) // an off edge too, if an override had it off
	}
	if limit := now.wall.Add(longestHold).Truncate(time.Second); chosen == on && (h.until.IsZero() || limit.Before(h.until)) {
		h.until = limit
	}
	k.hold = h
	m.marks[s.id] = k
}

// nextOn is the next on edge of a device's schedule; zero if none is known.
func (m *model) nextOn(id string, now moment) time.Time {
	e := m.live.entries[id]
	if !e.scheduled() || !m.trusted {
		return time.Time{}
	}
	isOn, edge := e.schedule.at(now.wall)
	if isOn && !edge.IsZero() {
		_, edge = e.schedule.work(edge)
	}
	return edge
}

// tendHolds ends those that have had their time. An off follows its schedule's changes.
func (m *model) tendHolds(now moment) {
	for id, k := range m.marks {
		switch h := k.hold; {
		case h.state == none || (!m.trusted && !h.fresh):
			continue
		case !h.until.IsZero() && !now.wall.Before(h.until), h.state == on && h.until.Sub(now.wall) > longestHold+smallStep:
			k.hold = hold{}
		case h.state == off:
			k.hold.until = m.nextOn(id, now)
		}
		k.hold.fresh = k.hold.fresh && !m.trusted
		m.marks[id] = k
	}
}

// shiftFresh keeps fresh holds and overrides to elapsed time when the clock is set.
func (m *model) shiftFresh(step time.Duration) {
	if m.writing != nil && !m.trusted {
		m.writing.stepped += step
	}
	for id, k := range m.marks {
		if k.override = k.override.shifted(step); k.hold.fresh {
			if k.hold.since = k.hold.since.Add(step); !k.hold.until.IsZero() {
				k.hold.until = k.hold.until.Add(step)
			}
		}
		m.marks[id] = k
	}
}

// standingAlerts names those that only a person or an edge can end.
func (m *model) standingAlerts(now moment) []string {
	names := m.calendarAlerts(now)
	for id, k := range m.marks {
		if k.faulted {
			names = append(names, "fault/"+id+"/")
		}
		if k.hold.state == off {
			names = append(names, "button/"+id+"/")
		}
	}
	slices.Sort(names)
	return names
}
