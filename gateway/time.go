package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/gateway/internal/alerts"
	"github.com/tapwheel/tapwheel/gateway/internal/journal"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
)

var clockAlert = alerts.ID{Kind: api.AlertClock}

// SetTime tells the core the time. Call it before anything else at that time.
func (c *Core) SetTime(now clock.Now) {
	slept := c.clock.Slept(now)
	for i := 0; slept > 0 && i < len(c.units.all); i++ {
		if u := c.units.all[i]; !u.released {
			c.journal.Count(journal.Subject{Device: &u.Device, Tally: &u.tally, Meter: u.meter}) // with no state, so the sleep is not counted
		}
	}
	switch step, stepped := c.clock.Set(now); {
	case stepped:
		c.clockWasSet(step)
	case slept > 0:
		c.settings.Log.Warn("woke from suspend; planning again", "slept", slept.Round(time.Second))
	default:
		return
	}
	for _, u := range c.units.all {
		u.relay.Resend(c.clock.Uptime)
	}
	c.planDay()
}

func (c *Core) clockWasSet(by time.Duration) {
	c.settings.Log.Warn("the clock was set; planning again", "by", by.Round(time.Millisecond), "now", c.clock.Local(c.clock.Wall))
	// A step neither uses up nor prolongs a release's seven days. One to an
	// impossible year moves none, since the one back does not.
	for _, u := range c.units.all {
		if memory := u.memory; !memory.ReleaseSince.IsZero() && c.clock.Trusted() && c.clock.Plausible() {
			memory.ReleaseSince = memory.ReleaseSince.Add(by)
			c.remember(u, memory)
		}
	}
	c.retime(rules.Retiming{Step: by})
	c.journal.ClockWasSet()
	if c.clock.Plausible() {
		c.TrustClock()
	} else {
		c.clock.Distrust()
		c.alerts.Raise(clockAlert, c.clock.Doubt())
	}
}

// TrustClock accepts the clock as it reads now.
func (c *Core) TrustClock() {
	wasTrusted := c.clock.Trusted()
	c.clock.Trust()
	c.alerts.Clear(clockAlert)
	if !wasTrusted {
		c.retime(rules.Retiming{Trusted: true})
		c.planDay()
	}
}

// retime changes what was timed on an untrusted clock, also on its way to the disk.
func (c *Core) retime(change rules.Retiming) {
	for _, u := range c.units.all {
		c.remember(u, rules.Retime(u.memory, change))
	}
	c.catalog.Retime(change)
	if d := c.writes.draft; d != nil {
		d.Retime(change)
	}
}
