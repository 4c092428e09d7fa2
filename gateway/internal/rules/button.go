package rules

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
)

var buttonRule = rule{
	decide:  byButton,
	explain: func(f Facts, _ time.Time, o *api.Opinion) { o.Since = f.Hold.Since },
	expire:  expireHold,
	retime:  retimeHold,
	firstOn: func(f Facts) (time.Time, bool) { return time.Time{}, f.Hold.Is(devices.On) },
}

// Press gives the hold that a press starts, and what the rules beneath it want.
// There is no hold if those agree with the person, or want nothing;
// but an on that no schedule would ever end is given one.
func Press(f Facts, state devices.State, now time.Time) (hold *store.Hold, beneath devices.State) {
	f.Hold = nil
	endless := state == devices.On && f.Unscheduled
	if beneath = Decide(f, now, false).State; beneath == state || (beneath == devices.None && !endless) {
		return nil, beneath
	}
	hold = &store.Hold{State: state, Since: now, Provisional: !f.Clock.Trusted}
	if state == devices.On {
		hold.Until = Earliest(f.nextScheduled(now, devices.None), now.Add(f.LongestHold).Truncate(time.Second))
	} else {
		hold.Through = f.brokenOff(now)
	}
	return hold, beneath
}

// MissedPress gives the hold of a press off that is learnt of now, and may be as old as then. It is nil if that would be over.
func MissedPress(f Facts, then, now time.Time) *store.Hold {
	through := f.brokenOff(then)
	if end := f.nextScheduled(Latest(then, through), devices.On); !end.IsZero() && !now.Before(end) {
		return nil
	}
	return &store.Hold{State: devices.Off, Since: now, Through: through, Provisional: !f.Clock.Trusted}
}

// brokenOff gives the opening whose warm-up a press off breaks off; zero if there is none.
func (f Facts) brokenOff(at time.Time) time.Time {
	if d := warmupRule.decide(f, at); d.State == devices.On && f.Clock.Trusted {
		return d.Recheck
	}
	return time.Time{}
}

func byButton(f Facts, t time.Time) Decision {
	switch hold := f.Hold; {
	case hold == nil:
		return Decision{}
	case !f.Clock.Trusted && !hold.Provisional:
		return offIf(hold.State == devices.Off, devices.ReasonButton)
	case !hold.Until.IsZero() && !t.Before(hold.Until):
		return Decision{}
	default:
		return Decision{hold.State, devices.ReasonButton, hold.Until}
	}
}

// expireHold also keeps an off's end on an on edge as schedules change. None
// brings it before its first end; only a clock that has gone back before the press does.
func expireHold(f Facts, now time.Time) (store.Memory, time.Time) {
	switch hold := f.Hold; {
	case hold == nil || (!f.Clock.Trusted && !hold.Provisional):
		return f.Memory, time.Time{}
	case !hold.Until.IsZero() && !now.Before(hold.Until),
		hold.State == devices.On && hold.Until.Sub(now) > f.LongestHold+time.Minute: // a clock that goes back must not prolong it
		f.Hold = nil
		return f.Memory, time.Time{}
	case hold.State == devices.Off && !hold.Endless():
		next := *hold
		if now.Before(hold.Since.Add(-time.Minute)) {
			next.Through = time.Time{}
		}
		next.Until = f.nextScheduled(Latest(now, next.Through), devices.On)
		if next.Through.IsZero() && !next.Until.IsZero() {
			next.Through = next.Until.Add(-time.Second)
		} else if next.Through.IsZero() && f.Clock.Trusted {
			next.Through = store.Forever
		}
		if !next.Until.Equal(hold.Until) || !next.Through.Equal(hold.Through) {
			f.Hold = new(next)
		}
	}
	return f.Memory, f.Hold.Until
}

func retimeHold(m store.Memory, change Retiming) store.Memory {
	if m.Hold == nil || !m.Hold.Provisional {
		return m
	}
	hold := *m.Hold
	hold.Since, hold.Provisional = hold.Since.Add(change.Step), !change.Trusted && !change.Lost
	if !hold.Until.IsZero() {
		hold.Until = hold.Until.Add(change.Step)
	}
	m.Hold = &hold
	return m
}
