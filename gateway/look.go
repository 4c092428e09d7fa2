package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
)

// look is tend, and has the unit's status published if that has changed.
func (c *Core) look(u *unit) (until time.Time) {
	if until = c.tend(u); !u.gone && !u.orphan {
		c.statuses.push(u)
	}
	return until
}

// tend brings a unit up to date: it decides, queues what must be sent or
// saved, and sets the unit's timer for its next business. It returns the end
// of a wanted on, zero if that is unknown or the device cannot be told.
func (c *Core) tend(u *unit) (until time.Time) {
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
		until = c.edgeAfter(u, d).At
	}
	c.want(u, d, until)
	if c.hasEndedRules(&u.Device) {
		c.save(u)
	}
	c.arm(&u.timer, u, min(c.watch(u), c.planEdge(u, d.recheck), c.planCommand(u)))
	return until
}

func (c *Core) want(u *unit, d decision, until time.Time) {
	if d.state != u.relay.Wanted() {
		u.onEdge = d.state != devices.None && u.edge != 0 && u.edge <= c.uptime
	}
	if (d.state != u.relay.Wanted() || d.reason != u.reason) && !u.orphan {
		c.settings.Log.Debug("wanted state changed", "device", u.ID, "wanted", d.state, "reason", d.reason)
		c.statuses.push(u)
	}
	u.reason = d.reason
	u.relay.Want(c.uptime, d.state, until)
}

// planEdge gives when a unit's rules next change within the plan's horizon. A
// hold or an override ends even beneath a rule that outranks it.
func (c *Core) planEdge(u *unit, recheck time.Time) instant {
	if hold := u.memory.Hold; hold != nil && hold.Until.After(c.now.Wall) {
		recheck = earliest(recheck, hold.Until)
	}
	if o := u.memory.Override; o != nil && o.Until.After(c.now.Wall) {
		recheck = earliest(recheck, o.Until)
	}
	edge := never
	if !recheck.IsZero() && recheck.Before(c.plan.horizon) {
		edge = c.instantOf(recheck)
	}
	if !u.onEdge {
		u.edge = edge
	}
	return edge
}

// planCommand queues a command that is due, or else gives when one will be.
func (c *Core) planCommand(u *unit) instant {
	switch try, ok := u.relay.NextTry(); {
	case !ok || u.profile == nil:
		u.turn = nil
	case try > c.uptime:
		u.turn = nil
		return try
	default:
		c.enqueue(u)
	}
	return never
}
