package upkeep

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/clock"
)

const (
	// answerSlack is how far an answer may be from what was asked, and echoSlack from an on's until.
	answerSlack = 15 * time.Second
	echoSlack   = 2 * time.Second
	// An expiry may be heard so much earlier, beside its clock's drift, or later.
	earlyExpiry = 2 * time.Second
	lateExpiry  = 30 * time.Second
	driftShare  = 1000
	// A timer that is not stored costs nothing to set, and may count roughly.
	// It is set again half way, while it is longer than refreshAbove.
	refreshAbove = 20 * time.Minute
	// clearTries is how often a plug that is there is told to clear its timer.
	clearTries = 7
)

// goal is what should become of a timer.
type goal uint8

const (
	// leftAsIs is for a plug that is off until its next on, which a stored timer then covers from the start.
	leftAsIs goal = iota
	running
	cleared
)

// countdown is a timer that the plug may be running.
type countdown struct {
	from   clock.Instant
	length time.Duration
}

func (c countdown) end() clock.Instant { return c.from + c.length }

type timer struct {
	goal   goal
	target clock.Instant // when it should run out
	tries  backoff

	// Until sent is answered, the plug may have either.
	sent, answered countdown
	soonest        clock.Instant // see SoonestExpiry
	ends           clock.Instant // by its answer; 0 once anything may have changed that

	asked, done bool // for the goal, since the last on
	stored      bool // it has taken the length, which some firmware starts only at an on
	refuted     bool // it has given its state since it was asked, without the timer
	// mayRepeatAt keeps a plug that never shows a timer from being sent on without end.
	mayRepeatAt clock.Instant
}

func (t *timer) reset() { t.asked, t.done, t.stored, t.tries = false, false, false, backoff{} }

func (t *timer) aim(f Facts) {
	goal, target := leftAsIs, clock.Instant(0)
	switch on := f.Relay.Wanted() == devices.On; {
	case f.Profile.Timer == nil:
	case on && !f.Relay.Confirmed():
		return
	case on && f.Backstop.Enabled && !f.End.IsZero():
		goal, target = running, f.Clock.InstantOf(f.End)+f.Backstop.Margin
	case on && f.Backstop.Enabled, f.Timed && (f.LeftAlone || !f.Backstop.Enabled):
		goal = cleared
	}
	if goal != t.goal || (target-t.target).Abs() >= time.Second {
		t.goal, t.target, t.mayRepeatAt = goal, target, 0
		t.reset()
	}
}

func (p *Plug) timerDue(f Facts) clock.Instant {
	t, spec := &p.timer, f.Profile.Timer
	switch {
	case t.goal == leftAsIs || spec == nil || !reachable(f.Relay):
		return clock.Never
	case t.goal == running && spec.Needs&^p.settings.right != 0:
		return clock.Never
	case t.awaitsOn(f.Clock.Uptime):
		return 0
	case !t.done:
		return t.tries.next
	case t.goal == cleared:
		return clock.Never
	}
	return t.renewal(spec)
}

func (t *timer) awaitsOn(now clock.Instant) bool {
	return t.goal == running && !t.done && t.stored && t.refuted && now >= t.mayRepeatAt
}

// renewal is when a timer that was answered must be set again.
func (t *timer) renewal(spec *devices.Timer) clock.Instant {
	at, halfway := clock.Never, t.sent.from+t.sent.length/2
	if !spec.Stored && t.sent.length > refreshAbove {
		at = halfway
	}
	if t.target-t.sent.end() >= time.Second { // it was too long for the plug
		at = min(halfway, t.target-spec.Longest)
	}
	return at
}

func (t *timer) next(f Facts, c devices.Command) Work {
	spec, now := f.Profile.Timer, f.Clock.Uptime
	if t.done {
		t.reset()
	}
	switch {
	case t.goal == cleared && t.tries.count >= clearTries:
		t.done = true
		return Work{}
	case t.awaitsOn(now):
		t.mayRepeatAt = now + longestWait
		return Work{RepeatOn: true}
	}
	t.asked, t.stored, t.refuted, t.ends = true, false, false, 0
	t.tries.tried(f)
	if t.goal == cleared {
		return Work{Messages: []devices.Message{spec.Clear(&c)}}
	}
	t.sent = countdown{now, min(max((t.target-now).Truncate(time.Second), spec.Shortest), spec.Longest)}
	t.soonest = min(t.soonest, t.sent.soonest())
	return Work{Messages: spec.Set(c, t.sent.length), Timed: true}
}

func (t *timer) switchedOn(f Facts) {
	if spec := f.Profile.Timer; spec != nil && spec.Stored {
		t.sent.from, t.answered.from = f.Clock.Uptime, f.Clock.Uptime
	}
	t.ends = 0
	if t.goal != cleared {
		t.reset()
	}
}

func (t *timer) hear(f Facts, r *devices.Reading) {
	now := f.Clock.Uptime
	left, said := r.Timer.Left(f.Clock.Wall)
	switch {
	case r.State == devices.Off:
		t.ends, t.mayRepeatAt = 0, 0
		if t.goal == running {
			t.reset()
		}
	case f.Profile.Timer == nil:
		if until := f.Relay.Until(); said {
			t.ends = 0
			if f.Clock.Wall.Add(left).Sub(until).Abs() <= echoSlack {
				t.ends = wholeSecond(f.Clock, left)
			}
		}
	case !t.asked:
	case t.goal == cleared:
		if r.Timer.Cleared {
			t.done, t.sent, t.answered = true, countdown{}, countdown{}
		}
	case r.Timer.Stored:
		t.stored = true
	case t.done && said && !r.Timer.Exact(f.Clock.Wall):
	case said && (now+left-t.sent.end()).Abs() <= answerSlack:
		if !t.done {
			t.done, t.answered, t.soonest, t.ends = true, t.sent, t.sent.soonest(), wholeSecond(f.Clock, left)
		}
	case said || r.Timer.Cleared:
		t.done, t.refuted, t.ends = false, true, 0
	case r.State == devices.On:
		t.refuted = true
	}
}

// wholeSecond gives the first whole second of the wall clock by which a time has passed.
func wholeSecond(c *clock.Timeline, left time.Duration) clock.Instant {
	return c.InstantOf(c.Wall.Add(left + time.Second - 1).Truncate(time.Second))
}

func (c countdown) soonest() clock.Instant { return c.end() - earlyExpiry - c.length/driftShare }

func (c countdown) mayHaveEnded(now clock.Instant) bool { return c.length > 0 && now >= c.soonest() }

func (t *timer) expires(now clock.Instant) bool {
	near := func(c countdown) bool { return c.mayHaveEnded(now) && now <= c.end()+lateExpiry+c.length/driftShare }
	return near(t.sent) || near(t.answered)
}
