package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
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
		c.look(c.units[c.plan.unswept])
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

// look brings a unit up to date: it decides, queues what must be sent or
// saved, and sets the unit's timer for its next business. It returns the end
// of a wanted on, zero if that is unknown or the device cannot be told.
func (c *Core) look(u *unit) (until time.Time) {
	if u.gone {
		return until
	}
	if u.profile != nil && u.profile.Spec.SilentIfUnchanged && !u.relay.Confirmed() {
		if u.relay.TakeSilenceAsConsent(); u.relay.Confirmed() {
			c.confirmed(u)
		}
	}
	c.recordConfirmation(u)
	c.count(u)
	c.tendHold(u)
	c.tendOverride(u)
	d := c.decideDebt(u)
	if u.orphan && !u.relay.Owed() {
		c.dropOrphan(u)
		return until
	}
	if d.state == devices.On && u.profile != nil && u.profile.CarriesUntil() {
		if edge := c.nextEdge(u); edge != nil {
			until = edge.At
		}
	}
	if d.state != u.relay.Wanted() || d.reason != u.reason {
		c.settings.Log.Debug("wanted state changed", "device", u.ID, "wanted", d.state, "reason", d.reason)
	}
	if d.state != u.relay.Wanted() {
		u.onEdge = d.state != devices.None && u.edge != 0 && u.edge <= c.uptime
	}
	u.reason = d.reason
	u.relay.Want(c.uptime, d.state, until)
	if c.hasEndedRules(&u.Device) {
		c.save(u)
	}
	if !u.orphan {
		c.statuses.push(u)
	}

	wake := c.watch(u)
	if hold := u.memory.Hold; hold != nil && hold.Until.After(c.now.Wall) {
		d.recheck = earliest(d.recheck, hold.Until) // it ends even beneath a lock or a fault
	}
	if o := u.memory.Override; o != nil && o.Until.After(c.now.Wall) {
		d.recheck = earliest(d.recheck, o.Until)
	}
	edge := never
	if !d.recheck.IsZero() && d.recheck.Before(c.plan.horizon) {
		edge = c.instantOf(d.recheck)
	}
	if wake = min(wake, edge); !u.onEdge {
		u.edge = edge
	}
	switch try, ok := u.relay.NextTry(); {
	case !ok || u.profile == nil:
		u.turn = nil
	case try > c.uptime:
		u.turn, wake = nil, min(wake, try)
	default:
		c.enqueue(u)
	}
	c.arm(&u.timer, u, wake)
	return until
}
