package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/wheel"
)

const (
	// burstSize is how many waiting commands make a burst. Statuses and history
	// keep out of its way, and for burstWake after, while the broker delivers it.
	burstSize = 128
	burstWake = 250 * time.Millisecond

	// A broker silently drops what overflows a subscriber's queue, 1,000 messages
	// in Mosquitto, so to repeat a burst at once would lose it again. At most
	// retryWindow retries go before confirmations, or retryRest, make room.
	retryWindow = 512
	retryRest   = 250 * time.Millisecond
)

// retries holds the units whose commands must be repeated.
type retries struct {
	unitQueue
	outstanding int
	timer       wheel.Handle
}

func (r *retries) ring(*Core) { r.outstanding = 0 }

func (r *retries) ready() bool { return !r.empty() && r.outstanding < retryWindow }

func (r *retries) sent(c *Core) {
	r.outstanding++
	c.arm(&r.timer, r, c.uptime+retryRest)
}

// confirmed is told when a device confirms a command.
func (c *Core) confirmed(u *unit) {
	if c.stats.Confirmations++; u.relay.Attempts() > 1 {
		c.retries.outstanding = max(0, c.retries.outstanding-1)
	}
}

// nextDue gives a unit that may have a command to send: first attempts before retries.
func (c *Core) nextDue() *unit {
	if len(c.commands.units) >= burstSize {
		c.burst.start(c, burstWake)
	}
	if u := c.commands.pop(); u != nil || !c.retries.ready() {
		return u
	}
	return c.retries.pop()
}
