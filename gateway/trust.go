package gateway

import (
	"fmt"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/wheel"
)

const (
	// clockGrace is how long scheduled devices are left as they are on an
	// untrusted clock. A time server has usually answered by then.
	clockGrace = 30 * time.Minute
	// backwardsLimit is how far behind the record a clock may start.
	backwardsLimit = time.Minute
	// recordEvery is long, because each record is a write to flash.
	recordEvery = 10 * time.Minute
)

var firstPlausibleTime = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

// trust is the gateway's opinion of the system clock. An untrusted clock is
// never recorded, so a restart finds the same doubts.
type trust struct {
	trusted  bool
	graceEnd instant // while untrusted

	bootID    string
	recordDue bool
	timer     wheel.Handle
}

func (t *trust) ring(*Core) { t.recordDue = t.trusted }

// judgeClock decides at a start whether to trust the clock.
func (c *Core) judgeClock(machine Machine, record *store.ClockRecord) {
	c.trust.bootID, c.trust.trusted = machine.BootID, true
	now := c.local(c.now.Wall)
	switch {
	case machine.Synchronised:
	case now.Before(firstPlausibleTime):
		c.distrustClock(implausible(now))
	case record == nil:
	case now.Before(record.Seen.Add(-backwardsLimit)):
		c.distrustClock(fmt.Sprintf("it reads %s, but read %s before", now.Format(time.DateTime), c.local(record.Seen).Format(time.DateTime)))
	case record.BootID != machine.BootID && !machine.HasRTC:
		c.distrustClock("the machine has restarted, and has no real-time clock")
	}
	if c.trust.trusted {
		c.TrustClock()
	}
}

func implausible(now time.Time) string { return "it reads " + now.Format(time.DateTime) }

func (c *Core) distrustClock(why string) {
	if c.trust.trusted {
		c.trust.trusted, c.trust.recordDue, c.trust.graceEnd = false, false, c.uptime+clockGrace
	}
	c.raise(alertID{kind: AlertClock}, why)
}

// TrustClock accepts the clock as it reads now.
func (c *Core) TrustClock() {
	wasTrusted := c.trust.trusted
	c.trust.trusted, c.trust.recordDue = true, true
	c.clear(alertID{kind: AlertClock})
	if !wasTrusted {
		for _, u := range c.units {
			u.freshHold = false
		}
		c.retimeProvisional(settled)
		c.planDay()
	}
}

// ClockTrusted says that schedules are being followed.
func (c *Core) ClockTrusted() bool { return c.trust.trusted }

// byClock keeps schedules from running on a clock that may be wrong.
func (c *Core) byClock(u *unit, t time.Time) decision {
	if c.trust.trusted || !c.isScheduled(&u.Device) {
		return decision{}
	}
	if end := c.wallOf(c.trust.graceEnd); t.Before(end) {
		return decision{devices.None, devices.ReasonClock, end}
	}
	return decision{state: devices.Off, reason: devices.ReasonClock}
}
