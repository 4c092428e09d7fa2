package gateway

import (
	"cmp"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
)

// A press off may come while a plug cannot be heard, so it is asked before it is switched
// on again. A device's OnAt tells the next run that its plug was on.

func (u *unit) canBeAsked() bool { return u.profile != nil && u.profile.CanBeAsked() && !u.released }

// yieldsToPress says that a press off would outlast an off for this reason.
func yieldsToPress(reason devices.Reason) bool {
	return reason == devices.ReasonSchedule || reason == devices.ReasonOverride || reason == devices.ReasonRelease
}

// tell gives the relay a decision. An off that a press would outlast leaves the question of one open.
func (u *unit) tell(now clock.Instant, d rules.Decision, until time.Time) {
	pressedOn := u.reason() == devices.ReasonButton // so a press off would only be pressing back
	interrupts := d.State == devices.Off && yieldsToPress(d.Reason) && u.canBeAsked() && !pressedOn
	if interrupts || d.Reason == devices.ReasonBudget {
		u.relay.Pause(now)
	} else {
		u.relay.Want(now, d.State, until)
	}
	if _, on := u.relay.OnAt(); !on || (d.State == devices.On && u.relay.Confirmed()) {
		u.offSince = 0
	} else if interrupts {
		u.offSince = cmp.Or(u.offSince, now, 1)
	}
}

// dropDoubtfulQuestion ends it once uptime could not tell a press from the plug's timer, or from the gateway's own off.
func (u *unit) dropDoubtfulQuestion(now clock.Instant, margin time.Duration) {
	if u.offSince == 0 || u.profile == nil || u.profile.NamesPresses() {
		return
	}
	// A timer from an earlier run outlasts the on by its margin.
	expiry := cmp.Or(u.upkeep.SoonestExpiry(), u.offSince+margin/2)
	if (u.memory.Timed && now >= expiry) || u.relay.OffUnexplained(now) {
		u.relay.ForgetOn()
	}
}

// nextRunMayAsk says that its answer would be believed. Uptime cannot tell a press from an off of which that run knows nothing.
func (u *unit) nextRunMayAsk() bool {
	wantedOn := u.offSince == 0 && (u.relay.Wanted() == devices.On || u.reason() == devices.ReasonBudget)
	return u.canBeAsked() && (wantedOn || (u.profile.NamesPresses() && (u.offSince != 0 || yieldsToPress(u.reason()))))
}

// noteOnAt brings that up to date, and says if it has changed.
func (u *unit) noteOnAt(timeline *clock.Timeline) bool {
	if u.loaded || u.released {
		return false
	}
	var onAt int64
	if at, on := u.relay.OnAt(); on && u.nextRunMayAsk() && timeline.Trusted() {
		onAt = timeline.WallOf(at).UnixMilli()
	}
	changed := onAt != u.memory.OnAt
	u.memory.OnAt = onAt
	return changed
}

// resume follows this run's first decision. It lets the relay ask, if its on began in an earlier run.
func (u *unit) resume(f rules.Facts, timeline *clock.Timeline) {
	if f.OnAt == 0 || !u.nextRunMayAsk() {
		return
	}
	onAt, now := time.UnixMilli(f.OnAt), timeline.Wall
	lastSeen := rules.Latest(onAt.Add(time.Millisecond), timeline.LastRun().Seen)
	unbroken := rules.OnSince(f, lastSeen, now)
	if !unbroken && f.Hold.Is(devices.On) {
		return
	}
	if !u.profile.NamesPresses() && (!unbroken || mayHaveRunOut(u.profile.Timer, f, lastSeen, now)) {
		return
	}
	if u.relay.Resume(timeline.InstantOf(onAt)); !unbroken {
		u.offSince = min(-1, timeline.InstantOf(lastSeen))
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
