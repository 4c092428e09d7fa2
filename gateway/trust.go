package gateway

import (
	"fmt"
	"time"

	"github.com/tapwheel/tapwheel/gateway/internal/rules"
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
	// doubtEvery is how often the grace that has been used is recorded. Each
	// record counts the time until the next, so no restart can prolong the grace.
	doubtEvery = time.Minute
)

var firstPlausibleTime = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

// trust is the gateway's opinion of the system clock. An untrusted clock is
// never recorded, so a restart finds the same doubts.
type trust struct {
	trusted  bool
	graceEnd instant // while untrusted

	bootID    string
	recorded  store.ClockRecord // the last from a trusted clock
	recordDue bool
	timer     wheel.Handle
}

func (t *trust) ring(*Core) { t.recordDue = true }

// takeClockRecord gives the record to write now, and sets the timer for the next.
func (c *Core) takeClockRecord() *store.ClockRecord {
	t, next := &c.trust, c.uptime+recordEvery
	if t.recordDue = false; t.trusted {
		t.recorded = store.ClockRecord{Seen: c.now.Wall, BootID: t.bootID}
	}
	record := t.recorded
	if !t.trusted {
		next = c.uptime + doubtEvery
		if record.Doubted = min(clockGrace, clockGrace-(t.graceEnd-next)); record.Doubted == clockGrace {
			next = never
		}
	}
	c.arm(&t.timer, t, next)
	return &record
}

// judgeClock decides at a start whether to trust the clock.
func (c *Core) judgeClock(machine Machine, stored *store.ClockRecord) {
	assign(&c.trust.recorded, stored)
	record, standing := c.trust.recorded, c.alerts.standing[alertID{kind: AlertClock}.key()]
	c.trust.bootID, c.trust.trusted = machine.BootID, true
	now := c.local(c.now.Wall)
	switch {
	case machine.Synchronised:
	case now.Before(firstPlausibleTime):
		c.distrustClock(implausible(now))
	case record.Seen.IsZero():
	case now.Before(record.Seen.Add(-backwardsLimit)):
		c.distrustClock(fmt.Sprintf("it reads %s, but read %s before", now.Format(time.DateTime), c.local(record.Seen).Format(time.DateTime)))
	case record.BootID != machine.BootID && !machine.HasRTC:
		c.distrustClock("the machine has restarted, and has no real-time clock")
	}
	if c.trust.trusted {
		c.TrustClock()
		return
	}
	if standing != nil { // the time for which the gateway was down counts too, if the clock shows it
		record.Doubted = max(record.Doubted, min(clockGrace, c.now.Wall.Sub(standing.Since)))
	}
	c.trust.graceEnd -= record.Doubted
}

func implausible(now time.Time) string { return "it reads " + now.Format(time.DateTime) }

func (c *Core) distrustClock(why string) {
	if c.trust.trusted {
		c.trust.trusted, c.trust.recordDue, c.trust.graceEnd = false, true, c.uptime+clockGrace
	}
	c.raise(alertID{kind: AlertClock}, why)
}

// TrustClock accepts the clock as it reads now.
func (c *Core) TrustClock() {
	wasTrusted := c.trust.trusted
	c.trust.trusted, c.trust.recordDue = true, true
	c.clear(alertID{kind: AlertClock})
	if !wasTrusted {
		c.retime(rules.Retiming{Trusted: true})
		c.planDay()
	}
}

// ClockTrusted says that schedules are being followed.
func (c *Core) ClockTrusted() bool { return c.trust.trusted }
