package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
)

// A press off may come while the gateway is down. A device's OnAt tells the
// next run that its plug was on, so that it is asked before it is switched on again.

// mayBeAsked says that the rules want it on, and that it could tell of such a press.
func (u *unit) mayBeAsked() bool {
	return u.profile != nil && u.profile.CanBeAsked() && (u.relay.Wanted() == devices.On || u.reason() == devices.ReasonBudget)
}

// noteOnAt brings that up to date, and says if it has changed.
func (u *unit) noteOnAt(timeline *clock.Timeline) bool {
	if u.loaded || u.released {
		return false
	}
	var onAt int64
	if at, on := u.relay.OnAt(); on && u.mayBeAsked() && timeline.Trusted() {
		onAt = timeline.WallOf(at).UnixMilli()
	}
	changed := onAt != u.memory.OnAt
	u.memory.OnAt = onAt
	return changed
}

// resume follows this run's first decision. It lets the relay ask, if its on began in an earlier run.
func (u *unit) resume(f rules.Facts, timeline *clock.Timeline) {
	if f.OnAt == 0 || !u.mayBeAsked() {
		return
	}
	onAt, now := time.UnixMilli(f.OnAt), timeline.Wall
	lastSeen := rules.Latest(onAt.Add(time.Millisecond), timeline.LastRun().Seen)
	if rules.OnSince(f, lastSeen, now) && (u.profile.NamesPresses() || !mayHaveRunOut(u.profile.Timer, f, lastSeen, now)) {
		u.relay.Resume(timeline.InstantOf(onAt))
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
