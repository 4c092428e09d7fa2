package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/wheel"
)

const (
	// tick is the wheel's, and so the most by which a timer is late.
	tick = 100 * time.Microsecond
	// horizonMargin plans a little past midnight, so that no edge hangs on the
	// sweep that starts then.
	horizonMargin = time.Hour
	// midnightRest parts the slices of that sweep. It is in no hurry, and so
	// leaves the processor to commands that are due.
	midnightRest = 10 * time.Millisecond
	// heartbeat is the longest sleep, and so the longest that a step of the
	// clock goes unnoticed.
	heartbeat = time.Second
	// usageEvery is how often usage is written, and so the most that a power cut turns into unknown hours.
	usageEvery = time.Hour
)

// alarm is what the wheel holds: a *unit or a *circuit. It names something to
// bring up to date, never a state, so one that rings early, late or twice does no harm.
type alarm any

type timers struct{ *wheel.Wheel[alarm] }

// arm moves an alarm's one timer.
func (t timers) arm(timer *wheel.Handle, a alarm, at clock.Instant) {
	if at == clock.Never {
		t.Cancel(*timer)
	} else if !t.Reset(*timer, at) {
		*timer, _ = t.Add(at, a) // fails only on a wheel with a cap
	}
}

// plan is the day that is on the wheel, and the walks over every unit.
type plan struct {
	clock *clock.Timeline
	units *units

	midnight clock.Instant
	horizon  time.Time     // later edges wait for the next midnight's sweep
	unswept  int           // units below this index are still to be brought up to date
	rest     time.Duration // between two slices
	resume   clock.Instant // when the next is due

	talliesAt clock.Instant
	unclosed  int // units below this index are still to hand in their tally
}

// sweepAll has every unit brought up to date, as soon as may be.
func (p *plan) sweepAll() { p.unswept, p.rest, p.resume = len(p.units.all), 0, p.clock.Uptime }

// isBehind says that some unit may be out of date.
func (p *plan) isBehind(t timers) bool {
	next, pending := t.Next()
	return p.unswept > 0 || p.clock.Uptime >= p.midnight || (pending && next <= p.clock.Uptime+tick)
}

func (p *plan) deadline() clock.Instant {
	if p.unswept > 0 {
		return min(p.midnight, p.talliesAt, p.resume)
	}
	return min(p.midnight, p.talliesAt)
}

// planDay starts putting the present day on the wheel. A start, a midnight and
// a step of the clock all come here.
func (c *Core) planDay() {
	c.journal.StartDay()
	day := c.clock.Today()
	midnight := c.clock.Wall
	// Where the clock goes back across midnight, tomorrow may have begun already.
	for !midnight.After(c.clock.Wall) {
		day++
		midnight = day.At(0, c.settings.Zone)
	}
	c.plan.midnight, c.plan.horizon = c.clock.InstantOf(midnight), midnight.Add(horizonMargin)
	c.plan.sweepAll()
	c.catalog.CalendarsChanged = true
}

// sweep takes the next slice of units, if that is due.
func (c *Core) sweep() {
	if c.plan.unswept == 0 || c.clock.Uptime < c.plan.resume {
		return
	}
	c.plan.resume = c.clock.Uptime + c.plan.rest
	for range sliceSize {
		c.plan.unswept = min(c.plan.unswept, len(c.units.all))
		if c.plan.unswept == 0 {
			return
		}
		c.plan.unswept--
		if u := c.units.all[c.plan.unswept]; c.plan.rest == 0 {
			c.update(u)
		} else {
			c.reconcile(u) // midnight itself changes no status
		}
	}
}

// Advance does a bounded share of the work that is due.
func (c *Core) Advance() {
	now := c.clock.Uptime
	if now >= c.plan.midnight {
		urgent := c.plan.unswept > 0
		c.planDay()
		if !urgent {
			c.plan.rest = midnightRest
		}
	}
	if now >= c.plan.talliesAt {
		c.closeSomeTallies()
	}
	if now >= c.writes.stuckAt {
		c.diskIsStuck()
	}
	if c.catalog.CalendarsChanged {
		c.catalog.CalendarsChanged = false
		watchCalendars(c.alerts, c.catalog.CalendarsInUse(), c.clock)
	}
	c.alerts.Advance()
	c.routes.advance(now)
	for _, id := range c.heating.Advance(sliceSize) {
		if u := c.units.byID[id]; u != nil {
			c.update(u)
		}
	}
	for range sliceSize {
		switch due, _ := c.timers.Pop(now); due := due.(type) {
		case *unit:
			c.update(due)
		case *circuit:
			c.circuits.wake(due)
		default:
			c.sweep()
			return
		}
	}
}

// nextWork is when Advance next has something to do, or something else comes due by itself.
func (c *Core) nextWork() clock.Instant {
	now := c.clock.Uptime
	if c.catalog.CalendarsChanged {
		return now
	}
	at := min(c.plan.deadline(), c.writes.stuckAt, c.alerts.Deadline(), c.heating.Deadline(), c.routes.refreshAt)
	if next, pending := c.timers.Next(); pending {
		at = min(at, next)
	}
	for _, due := range [...]clock.Instant{c.sender.burstEnd, c.sender.reopenAt, c.chores.reopenAt, c.publisher.pauseEnd, c.writes.restEnd, c.journal.Deadline(), c.clock.Deadline()} {
		if due > now {
			at = min(at, due)
		}
	}
	return max(at, now)
}

// UntilWork is how long whoever drives the core may wait before calling
// Advance; zero if work is due. Any other call may shorten it.
func (c *Core) UntilWork() time.Duration { return c.nextWork() - c.clock.Uptime }
