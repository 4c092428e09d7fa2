package gateway

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
)

// A press off may come while the gateway is down. The clock's record tells the
// next run which plugs were on, so that it asks them before it switches them on again.

// mayBeAsked says that the rules want it on, and that it could tell of such a press.
func (u *unit) mayBeAsked() bool {
	return u.profile != nil && u.profile.CanBeAsked() && (u.relay.Wanted() == devices.On || u.reason == devices.ReasonBudget)
}

// recordSoon is told of whatever makes that record out of date for a unit.
func (u *unit) recordSoon(timeline *clock.Timeline) {
	if u.mayBeAsked() {
		timeline.RecordSoon()
	}
}

// unreached gives [store.ClockRecord.Unreached], which is not worth keeping if it is long.
func (t *units) unreached() []devices.ID {
	const longest = 2000
	ids := []devices.ID{}
	for _, u := range t.all {
		if u.mayBeAsked() && !u.relay.Reached(u.profile) {
			if ids = append(ids, u.ID); len(ids) > longest {
				return nil
			}
		}
	}
	slices.Sort(ids)
	return ids
}

// resume follows this run's first decision. It lets the relay ask, if its on began in an earlier run.
func (u *unit) resume(f rules.Facts, timeline *clock.Timeline) {
	last, now := timeline.LastRun(), timeline.Wall
	_, unreached := slices.BinarySearch(last.Unreached, u.ID)
	if !u.mayBeAsked() || unreached || u.Changed > last.Seen.UnixNano() || !rules.OnSince(f, last.Seen, now) {
		return
	}
	if last.Unreached != nil && !mayHaveRunOut(u.profile.Timer, f, last.Seen, now) {
		u.relay.Resume(min(-1, timeline.InstantOf(last.Seen)))
	} else if u.profile.NamesPresses() {
		u.relay.Resume(0)
	}
}

// mayHaveRunOut says that a plug's timer was too short for its on. Such a one is renewed half way.
func mayHaveRunOut(timer *devices.Timer, f rules.Facts, lastSeen, now time.Time) bool {
	if timer == nil {
		return false
	}
	surely := timer.Longest * 9 / 10
	end, _ := rules.NextChange(f, rules.Decide(f, now, false))
	return !end.IsZero() && now.Sub(lastSeen) > surely/2 && rules.OnSince(f, now.Add(-surely), now)
}
