// Package upkeep does what a plug needs beside its commands: it keeps the
// plug's own timer at the end of its on, and its settings safe. Neither switches
// anything, so all of it can wait. It does no I/O and reads no clock.
package upkeep

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
)

// Plug is the upkeep of one plug. The zero value knows nothing of it.
type Plug struct {
	timer    timer
	settings settings
}

// Facts is what a plug's upkeep depends on.
type Facts struct {
	Clock    *clock.Timeline
	Profile  *devices.Profile
	Relay    *devices.Relay
	Backstop devices.Backstop
	// Retry is the first wait for an answer.
	Retry time.Duration
	// End is that of the wanted on; zero if it has none.
	End time.Time
	// Timed says that the plug may hold a timer that the gateway gave it.
	Timed bool
	// LeftAlone says that no rule wants anything of it, and Gone that it is no device any more.
	LeftAlone, Gone bool
}

// Needed says that the plugs of a profile have any upkeep.
func Needed(p *devices.Profile) bool { return p.Timer != nil || len(p.Settings) > 0 }

// Plan takes the facts, and gives when Next has something to send, and when
// what is shown of the plug changes by itself.
func (p *Plug) Plan(f Facts) (send, recheck clock.Instant) {
	p.timer.aim(f)
	recheck = clock.Never
	if p.timer.ends > f.Clock.Uptime {
		recheck = p.timer.ends
	}
	return min(p.timerDue(f), p.settingsDue(f)), recheck
}

// reachable says that the plug seems to be there, and that no command is ahead in the line.
func reachable(r *devices.Relay) bool {
	return !r.Absent() && (r.Confirmed() || r.Wanted() == devices.None)
}

// Work is what is to be done for a plug now.
type Work struct {
	Messages []devices.Message
	// Timed says that one of them sets its timer.
	Timed bool
	// RepeatOn asks for the on again, which its timer awaits.
	RepeatOn bool
}

// Next gives the work that is due, and takes it as done. Plan must have had the same facts.
func (p *Plug) Next(f Facts, c devices.Command) (w Work) {
	if p.timerDue(f) <= f.Clock.Uptime {
		w = p.timer.next(f, c)
	}
	if p.settingsDue(f) <= f.Clock.Uptime {
		w.Messages = append(w.Messages, p.settings.next(f, &c)...)
	}
	return w
}

// Hear takes a live message, or the retained list of a bridge.
func (p *Plug) Hear(f Facts, r *devices.Reading) {
	if r.Restarted || (r.Presence == devices.Online && !f.Profile.ReadsRestart()) {
		p.settings.forget()
		p.timer.reset()
	}
	if r.Presence == devices.Online {
		p.Reconnected()
	}
	p.settings.hear(r.Settings)
	p.timer.hear(f, r)
}

// Reconnected gives a fresh start to whatever went unanswered.
func (p *Plug) Reconnected() {
	p.settings.tries, p.timer.tries, p.timer.mayRepeatAt = backoff{}, backoff{}, 0
}

// SwitchedOn is told of each on that is sent or pressed, which may start the timer afresh.
func (p *Plug) SwitchedOn(f Facts) { p.timer.switchedOn(f) }

// Expires says that an off at this time may be the timer's doing.
func (p *Plug) Expires(now clock.Instant) bool { return p != nil && p.timer.expires(now) }

// MayHaveExpired says that the timer may have switched the plug off by now.
func (p *Plug) MayHaveExpired(now clock.Instant) bool {
	return p != nil && (p.timer.sent.mayHaveEnded(now) || p.timer.answered.mayHaveEnded(now))
}

// SoonestExpiry is when its timer may run out if no on has restarted it; 0 until it has answered for one.
func (p *Plug) SoonestExpiry() clock.Instant {
	if p == nil {
		return 0
	}
	return p.timer.soonest
}

// Untimed says that the plug has cleared its timer, or has long ignored being told to.
func (p *Plug) Untimed() bool { return p.timer.goal == cleared && p.timer.done }

// Ends gives when the plug will go off by its own answer, if it has given one that still holds.
func (p *Plug) Ends(now clock.Instant) (clock.Instant, bool) {
	if p == nil {
		return 0, false
	}
	return p.timer.ends, p.timer.ends > now
}

// Unprotected says why nothing will switch the plug off if the gateway dies. It
// is "" if something will, or is being seen to. p may be nil.
func (p *Plug) Unprotected(f Facts) api.Unprotected {
	_, protected := p.Ends(f.Clock.Uptime)
	switch timer := f.Profile.Timer; {
	case protected:
		return ""
	case timer == nil && !f.Profile.CarriesUntil():
		return api.NoTimer
	case timer != nil && !f.Backstop.Enabled:
		return api.BackstopDisabled
	case f.Relay.Wanted() != devices.On:
		return ""
	case f.End.IsZero():
		return api.NoEnd
	case timer == nil && f.Relay.Confirmed(), p != nil && timer != nil && p.ignores(timer):
		return api.TimerUnconfirmed
	}
	return ""
}

func (p *Plug) ignores(timer *devices.Timer) bool {
	return p.timer.tries.count > 1 || (timer.Needs&^p.settings.right != 0 && p.settings.tries.count > 2)
}

// longestWait spares the flash of a plug that stores what it is told, and does not say so.
const longestWait = time.Hour

// backoff spaces the tries at something unanswered. The zero value is due at once.
type backoff struct {
	next  clock.Instant
	count int
}

func (b *backoff) tried(f Facts) {
	wait := f.Retry
	for n := 0; n < b.count && wait < longestWait; n++ {
		wait *= 4
	}
	b.next, b.count = f.Clock.Uptime+min(wait, longestWait), b.count+1
}
