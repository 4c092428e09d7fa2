package gateway

import "time"

// UntilWork is how long a test may jump before Advance has something to do.
func (c *Core) UntilWork() time.Duration { return max(0, c.nextWork()-c.uptime) }

// HasPublications says NextPublication has not yet given all it has.
func (c *Core) HasPublications() bool { return c.hasPublications() }

// Timers is the number of devices that have a timer on the wheel.
func (c *Core) Timers() (n int) {
	for _, u := range c.units {
		if c.wheel.Cancel(u.timer) {
			n++
			c.look(u)
		}
	}
	return n
}
