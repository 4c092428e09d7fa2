// Package rules decides what a device should be doing. It is pure: facts and a
// time go in, and a decision comes out.
package rules

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// Facts is all that a decision about one device depends on.
type Facts struct {
	Lock *store.Lock
	store.Memory
	// Timetable has no Zone unless an enabled schedule applies.
	Timetable schedule.Timetable
	// Unscheduled says that it has no schedule at all, not even a disabled one.
	Unscheduled bool
	QuietUntil  time.Time
	Clock       Clock
	// LongestHold is how long a press keeps a device on.
	LongestHold time.Duration
	// Earliest is the longest that it may start before a window; 0 unless its schedule has ready.
	Earliest time.Duration
	Warmup   *Warmup
}

// Clock is the gateway's opinion of the system clock.
type Clock struct {
	Trusted bool
	// GraceEnd is when scheduled devices go off, while it is not.
	GraceEnd time.Time
}

// Decision is the state wanted at an instant.
type Decision struct {
	State  devices.State
	Reason devices.Reason
	// Recheck is the first time at which the decision may differ; zero if never.
	Recheck time.Time
}

// rule is one reason for a state. Only decide is required.
type rule struct {
	// decide gives no reason if the rule has no opinion. Either way, Recheck says when that may change.
	decide func(f Facts, t time.Time) Decision
	// explain adds what a person would ask about that opinion.
	explain func(f Facts, t time.Time, o *api.Opinion)
	// expire drops what the rule stores once it has had its time, and gives when that is next due.
	expire func(f Facts, now time.Time) (store.Memory, time.Time)
	// retime changes what was timed on an untrusted clock.
	retime func(m store.Memory, change Retiming) store.Memory
	// firstOn says whether the rule may ever switch on, and gives the earliest time: zero for any.
	firstOn func(f Facts) (time.Time, bool)
}

// table is in order of rank: the first with an opinion decides.
var table = [...]rule{lockRule, faultRule, buttonRule, overrideRule, clockRule, warmupRule, scheduleRule}

// Decide is the only source of a wanted state. owed says that the gateway may have the device on.
func Decide(f Facts, t time.Time, owed bool) Decision {
	f.Memory = startBookings(f, t)
	recheck := nextBooking(f, t) // one may end a hold, which outranks it
	for i := range table {
		d := table[i].decide(f, t)
		recheck = Earliest(recheck, d.Recheck)
		if d.Reason != "" {
			return Decision{d.State, d.Reason, recheck}
		}
	}
	if owed {
		return Decision{devices.Off, devices.ReasonRelease, recheck}
	}
	return Decision{devices.None, devices.ReasonNone, recheck}
}

// NextChange gives the first change of state after a decision; the zero time if there is none.
func NextChange(f Facts, current Decision) (time.Time, devices.State) {
	// Every rule but the schedule has few boundaries, so this ends soon, unless warm-ups bridge every gap.
	var bridgedSince time.Time
	for !current.Recheck.IsZero() && (bridgedSince.IsZero() || current.Recheck.Sub(bridgedSince) < longestBridge) {
		at := current.Recheck
		next := Decide(f, at, current.State == devices.On)
		if next.Reason == devices.ReasonWarmup && bridgedSince.IsZero() {
			bridgedSince = at
		}
		if next.State != current.State && next.State != devices.None {
			return at, next.State
		}
		current = next
	}
	return time.Time{}, devices.None
}

// OnSince says that the device has been wanted on, without a break, from then until now.
func OnSince(f Facts, then, now time.Time) bool {
	if then.IsZero() || then.After(now) || !f.Clock.Trusted {
		return false
	}
	d := Decide(f, then, false)
	if d.State != devices.On {
		return false
	}
	end, _ := NextChange(f, d)
	return end.IsZero() || end.After(now)
}

// Opinions has each rule that applies, strongest first, and never none.
func Opinions(f Facts, t time.Time, owed bool) (opinions []api.Opinion) {
	f.Memory = startBookings(f, t)
	for _, r := range table {
		d := r.decide(f, t)
		if d.Reason == "" {
			continue
		}
		o := api.Opinion{Reason: d.Reason, State: d.State, Until: d.Recheck}
		if r.explain != nil {
			r.explain(f, t, &o)
		}
		opinions = append(opinions, o)
	}
	if opinions == nil {
		d := Decide(f, t, owed)
		return []api.Opinion{{Reason: d.Reason, State: d.State, Since: f.ReleaseSince}}
	}
	return opinions
}

// Outranking gives the spans, from now on, in which something outranks the schedule. The last may have no end.
func Outranking(f Facts, now time.Time) (spans []api.Opinion) {
	since := Opinions(f, now, false)[0].Since
	f.Timetable.Windows, f.Timetable.Exceptions = nil, nil // so that only the other rules' boundaries are visited
	for at := now; !at.IsZero(); since = at {
		d := Decide(f, at, false)
		at = d.Recheck
		if d.Reason != devices.ReasonSchedule && d.Reason != devices.ReasonNone {
			spans = append(spans, api.Opinion{Reason: d.Reason, State: d.State, Since: since, Until: at})
		}
	}
	return spans
}

// Expire gives a device's memory as it should be now, and when that next
// changes by itself. A rule ends even beneath one that outranks it.
func Expire(f Facts, now time.Time) (_ store.Memory, next time.Time) {
	f.Memory = startBookings(f, now)
	for i := range table {
		if expire := table[i].expire; expire != nil {
			var due time.Time
			f.Memory, due = expire(f, now)
			next = Earliest(next, due)
		}
	}
	return f.Memory, next
}

// Retiming is something that happens to an untrusted clock.
type Retiming struct {
	// Step is how far it was set.
	Step time.Duration
	// Trusted says that it is now trusted, and Lost that a restart has replaced it.
	Trusted, Lost bool
}

// Retime gives a memory with what was timed on an untrusted clock brought in line.
func Retime(m store.Memory, change Retiming) store.Memory {
	for i := range table {
		if retime := table[i].retime; retime != nil {
			m = retime(m, change)
		}
	}
	return m
}

// CanSwitchOn says that some rule may want the device on, at some time.
func CanSwitchOn(f Facts) bool {
	_, can := firstOn(f)
	return can
}

// MayHaveSwitchedOn says that some rule may have wanted the device on by now.
func MayHaveSwitchedOn(f Facts, now time.Time) bool {
	first, can := firstOn(f)
	return can && (!f.Clock.Trusted || !now.Before(first) || (f.scheduled() && !f.IsQuiet(now)))
}

func firstOn(f Facts) (first time.Time, can bool) {
	for i := range table {
		if table[i].firstOn == nil {
			continue
		}
		if at, may := table[i].firstOn(f); may && (!can || at.Before(first)) {
			first, can = at, true
		}
	}
	return first, can
}

// Earliest returns the earlier of two times, where zero means never.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

// Latest returns the later of two times.
func Latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
