package gateway

import "time"

// Now is a reading of both clocks.
type Now struct {
	// Wall is the system clock, which may be set.
	Wall time.Time
	// Elapsed counts from any fixed moment, and is never set.
	Elapsed time.Duration
}

// Clock gives a Gateway its time.
type Clock interface {
	Now() Now
}

// SystemClock returns the machine's clock.
func SystemClock() Clock { return systemClock{start: time.Now()} }

type systemClock struct{ start time.Time }

func (s systemClock) Now() Now {
	now := time.Now()
	return Now{Wall: now.Round(0), Elapsed: now.Sub(s.start)}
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
	c.now = now
	if !stepped {
		c.uptime += wall
		return
	}
	c.uptime += elapsed
	c.settings.Log.Warn("the clock was set; planning again", "by", (wall - elapsed).Round(time.Millisecond), "now", c.local(now.Wall))
	for _, u := range c.units {
		u.relay.Resend(c.uptime)
	}
	c.planDay()
}

// instantOf places a wall time on the timeline, as the clock now stands.
func (c *Core) instantOf(t time.Time) instant { return c.uptime + t.Sub(c.now.Wall) }

// local gives a time as it is shown: in the gateway's zone, to the second.
func (c *Core) local(t time.Time) time.Time { return t.Truncate(time.Second).In(c.settings.Zone) }

// earliest returns the earlier of two times, where zero means never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
