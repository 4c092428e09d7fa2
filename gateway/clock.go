package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/store"
)

// Now is a reading of the clocks.
type Now struct {
	// Wall is the system clock, which may be set.
	Wall time.Time
	// Elapsed counts from any fixed moment, through suspends, and is never set.
	Elapsed time.Duration
	// Asleep is the part of Elapsed for which the machine was suspended.
	Asleep time.Duration
}

// Machine is what is known at a start about the worth of the system clock.
type Machine struct {
	// BootID changes with each boot.
	BootID string
	// HasRTC says that a real-time clock keeps the time while the power is off.
	HasRTC bool
	// Synchronised says the kernel vouches for the clock.
	Synchronised bool
}

// Clock gives a Gateway its time.
type Clock interface {
	Now() Now
	Machine() Machine
	// Synchronised is asked every second while the clock is not trusted.
	Synchronised() bool
	NewTimer(ring func()) Timer
}

// Timer rings once after each Reset, as one from [time.AfterFunc] does. It may also ring needlessly.
type Timer interface {
	Reset(time.Duration) bool
	Stop() bool
}

// instant is a point on the core's own timeline, on which the wheel and all
// back-offs run. It keeps the wall clock's pace, so drift cannot move an edge,
// but leaves out its steps, so it never jumps.
type instant = time.Duration

// stepThreshold is how far the two clocks may part between readings, beyond
// any plausible drift, before the wall clock counts as having been set.
const stepThreshold = 250 * time.Millisecond

// SetTime tells the core the time. Call it before anything else at that time.
func (c *Core) SetTime(now Now) {
	wall, elapsed := now.Wall.Sub(c.now.Wall), now.Elapsed-c.now.Elapsed
	stepped := wall < 0 || (wall-elapsed).Abs() > stepThreshold+elapsed/50
	slept := now.Asleep - c.now.Asleep
	c.now = now
	if slept > stepThreshold {
		for _, u := range c.units {
			c.count(u)
			u.tally.state = devices.None
		}
	}
	switch {
	case stepped:
		c.uptime += elapsed
		c.clockWasSet(wall - elapsed)
	case slept > stepThreshold:
		c.uptime += wall
		c.settings.Log.Warn("woke from suspend; planning again", "slept", slept.Round(time.Second))
	default:
		c.uptime += wall
		return
	}
	for _, u := range c.units {
		u.relay.Resend(c.uptime)
	}
	c.planDay()
}

func (c *Core) clockWasSet(by time.Duration) {
	c.settings.Log.Warn("the clock was set; planning again", "by", by.Round(time.Millisecond), "now", c.local(c.now.Wall))
	plausible := !c.now.Wall.Before(firstPlausibleTime)
	// A step to an impossible year moves no release, since the one back does not.
	if c.trust.trusted && plausible {
		for _, u := range c.units {
			c.shiftRelease(u, by)
		}
	}
	c.retime(rules.Retiming{Step: by})
	c.history.trim.postpone(c)
	if plausible {
		c.TrustClock()
	} else {
		c.distrustClock(implausible(c.local(c.now.Wall)))
	}
}

// shiftRelease keeps a step from using up, or prolonging, a release's seven days.
func (c *Core) shiftRelease(u *unit, by time.Duration) {
	if memory := u.memory; !memory.ReleaseSince.IsZero() {
		memory.ReleaseSince = memory.ReleaseSince.Add(by)
		c.remember(u, memory)
	}
}

// retime changes what was timed on an untrusted clock, also on its way to the disk.
func (c *Core) retime(change rules.Retiming) {
	for _, u := range c.units {
		c.remember(u, rules.Retime(u.memory, change))
	}
	if d := c.writes.draft; d != nil {
		for id, overrides := range d.overrides {
			d.overrides[id] = rules.Retime(store.Memory{Overrides: overrides}, change).Overrides
		}
	}
}

// wallOf is the reverse of instantOf.
func (c *Core) wallOf(at instant) time.Time { return c.now.Wall.Add(at - c.uptime) }

// instantOf places a wall time on the timeline, as the clock now stands.
func (c *Core) instantOf(t time.Time) instant { return c.uptime + t.Sub(c.now.Wall) }

// local gives a time as it is shown: in the gateway's zone, to the second.
func (c *Core) local(t time.Time) time.Time { return t.Truncate(time.Second).In(c.settings.Zone) }
