package rules

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
)

// longestBridge is how far an on is followed across gaps that warm-ups fill, before it counts as endless.
const longestBridge = 8 * 24 * time.Hour

// Warmup is when a device starts, so as to be hot when its windows open.
type Warmup struct {
	// Start is planned for the next Opening. Any other gets Lead.
	Opening, Start time.Time
	Lead           time.Duration
}

// warmupRule ranks as the schedule does, and only ever leads into a window that will be on.
var warmupRule = rule{
	decide: func(f Facts, t time.Time) Decision {
		if f.Warmup == nil || f.Earliest == 0 {
			return Decision{}
		}
		on, opening := f.Timetable.At(t)
		if on || opening.IsZero() {
			return Decision{}
		}
		switch start := f.startFor(opening); {
		case t.Before(start):
			return Decision{Recheck: start}
		case f.keptOffAt(opening):
			return Decision{}
		}
		return Decision{devices.On, devices.ReasonWarmup, opening}
	},
	explain: func(f Facts, _ time.Time, o *api.Opinion) { o.Since = f.startFor(o.Until) },
	firstOn: func(f Facts) (time.Time, bool) {
		if f.QuietUntil.IsZero() {
			return f.QuietUntil, f.Earliest > 0
		}
		return f.QuietUntil.Add(-f.Earliest), f.Earliest > 0
	},
}

func (f Facts) startFor(opening time.Time) time.Time {
	lead := f.Warmup.Lead
	if opening.Equal(f.Warmup.Opening) {
		lead = opening.Sub(f.Warmup.Start)
	}
	return opening.Add(-min(lead, f.Earliest))
}

// keptOffAt asks the rules that outrank the schedule for a while.
func (f Facts) keptOffAt(t time.Time) bool {
	f.Memory = startBookings(f, t)
	if d := byButton(f, t); d.Reason != "" {
		return d.State == devices.Off
	}
	winner, _ := f.winner(t)
	return winner != nil && winner.State == devices.Off
}

// Opens says that the rules leave a device free to be on at an opening, and with ready just before it.
func Opens(f Facts, opening time.Time) bool {
	if f.Latched() || !f.Clock.Trusted || f.keptOffAt(opening) {
		return false
	}
	return f.Earliest == 0 || !f.keptOffAt(opening.Add(-time.Nanosecond))
}
