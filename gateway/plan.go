package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/wheel"
)

const (
	// horizonMargin plans a little past midnight, so that no edge hangs on the
	// sweep that starts then.
	horizonMargin = time.Hour
	// midnightRest parts the slices of that sweep. It is in no hurry, and so
	// leaves the processor to commands that are due.
	midnightRest = 10 * time.Millisecond
	// heartbeat is the longest sleep, and so the longest that a step of the
	// clock goes unnoticed.
	heartbeat = time.Second

	never = instant(1<<63 - 1)
)

// alarm is what the wheel holds. It names something to look at, never a state,
// so one that rings early, late or twice does no harm.
type alarm interface {
	ring(*Core)
}

func (u *unit) ring(c *Core) { c.look(u) }

// plan is the day that is on the wheel.
type plan struct {
	midnight wheel.Handle
	horizon  time.Time     // later edges wait for the next midnight's sweep
	unswept  int           // units below this index are still to be looked at
	rest     time.Duration // between two slices
	resume   instant       // when the next is due
}

func (p *plan) ring(c *Core) {
	urgent := p.sweeping()
	if c.planDay(); !urgent {
		p.rest = midnightRest
	}
}

func (p *plan) sweeping() bool { return p.unswept > 0 }

// planDay starts putting the present day on the wheel. A start, a midnight and
// a step of the clock all come here.
func (c *Core) planDay() {
	zone := c.settings.Zone
	day := schedule.DateOf(c.now.Wall, zone)
	if day != c.usage.date {
		c.usage.date, c.usage.dateStart = day, c.uptime
	}
	midnight := c.now.Wall
	// Where the clock goes back across midnight, tomorrow may have begun already.
	for !midnight.After(c.now.Wall) {
		day++
		midnight = day.At(0, zone)
	}
	c.arm(&c.plan.midnight, &c.plan, c.instantOf(midnight))
	c.plan.horizon = midnight.Add(horizonMargin)
	c.sweepAll()
	c.calendars.changed = true
}

// sweepAll has every unit looked at, as soon as may be.
func (c *Core) sweepAll() { c.plan.unswept, c.plan.rest, c.plan.resume = len(c.units), 0, c.uptime }

// sweep looks at the next slice of units, if that is due.
func (c *Core) sweep() {
	if !c.plan.sweeping() || c.uptime < c.plan.resume {
		return
	}
	c.plan.resume = c.uptime + c.plan.rest
	for range sliceSize {
		c.plan.unswept = min(c.plan.unswept, len(c.units))
		if !c.plan.sweeping() {
			return
		}
		c.plan.unswept--
		if u := c.units[c.plan.unswept]; c.plan.rest == 0 {
			c.look(u)
		} else {
			c.tend(u) // midnight itself changes no status
		}
	}
}

// Advance does a bounded share of the work that is due.
func (c *Core) Advance() {
	if c.calendars.changed {
		c.watchCalendars()
	}
	for range sliceSize {
		due, ok := c.wheel.Pop(c.uptime)
		if !ok {
			c.sweep()
			return
		}
		due.ring(c)
	}
}

// nextWork is when Advance next has something to do.
func (c *Core) nextWork() instant {
	if c.calendars.changed {
		return c.uptime
	}
	at, _ := c.wheel.Next() // midnight is always pending
	if c.plan.sweeping() {
		return min(at, max(c.uptime, c.plan.resume))
	}
	return at
}

// UntilWork is how long whoever drives the core may wait before calling
// Advance; zero if work is due. Any other call may shorten it.
func (c *Core) UntilWork() time.Duration { return max(0, c.nextWork()-c.uptime) }

func (c *Core) nextWake() instant { return min(c.nextWork(), c.uptime+heartbeat) }

// arm moves an alarm's one timer.
func (c *Core) arm(timer *wheel.Handle, a alarm, at instant) {
	if at == never {
		c.wheel.Cancel(*timer)
	} else if !c.wheel.Reset(*timer, at) {
		*timer, _ = c.wheel.Add(at, a) // fails only on a wheel with a cap
	}
}
