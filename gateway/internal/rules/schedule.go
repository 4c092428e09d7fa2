package rules

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
)

// clockRule keeps schedules from running on a clock that may be wrong.
var clockRule = rule{
	decide: func(f Facts, t time.Time) Decision {
		switch {
		case f.Clock.Trusted || !f.scheduled():
			return Decision{}
		case t.Before(f.Clock.GraceEnd):
			return Decision{devices.None, devices.ReasonClock, f.Clock.GraceEnd}
		}
		return Decision{State: devices.Off, Reason: devices.ReasonClock}
	},
}

var scheduleRule = rule{
	decide: func(f Facts, t time.Time) Decision {
		if !f.scheduled() {
			return Decision{}
		}
		on, edge := f.Timetable.At(t)
		if f.waitsFor(edge, t) {
			return Decision{Recheck: f.QuietUntil}
		}
		return Decision{devices.StateOf(on), devices.ReasonSchedule, edge}
	},
	firstOn: func(f Facts) (time.Time, bool) { return f.QuietUntil, f.scheduled() },
}

func (f Facts) scheduled() bool { return f.Timetable.Zone != nil }

// IsQuiet says that the device still waits for its schedule's first edge.
func (f Facts) IsQuiet(t time.Time) bool {
	if !f.scheduled() || !t.Before(f.QuietUntil) {
		return false
	}
	_, edge := f.Timetable.At(t)
	return f.waitsFor(edge, t)
}

// waitsFor takes an edge before the one awaited to mean that the clock has been set back.
func (f Facts) waitsFor(nextEdge, t time.Time) bool {
	return t.Before(f.QuietUntil) && !nextEdge.Before(f.QuietUntil)
}

// nextScheduled gives the schedule's next edge to a state, or for None its
// next edge of either kind. It is zero if there is none, or no clock to tell by.
func (f Facts) nextScheduled(now time.Time, state devices.State) time.Time {
	if !f.scheduled() || !f.Clock.Trusted {
		return time.Time{}
	}
	on, edge := f.Timetable.At(now)
	if state == devices.StateOf(on) && !edge.IsZero() {
		_, edge = f.Timetable.At(edge)
	}
	return edge
}
