package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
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
	f := c.facts(u)
	var expiry time.Time
	f.Memory, expiry = rules.Expire(f, c.now.Wall)
	c.remember(u, f.Memory)
	d := c.decideDebt(u, f)
	if u.orphan && !u.relay.Owed() {
		c.dropOrphan(u)
		return until
	}
	if d.State == devices.On && u.profile != nil && u.profile.CarriesUntil() {
		if until, _ = rules.NextChange(f, d); !until.IsZero() {
			until = c.shownTime(u, until)
		}
	}
	c.want(u, d, until)
	if c.hasEndedRules(&u.Device) {
		c.save(u)
	}
	c.arm(&u.timer, u, min(c.watch(u), c.planEdge(u, rules.Earliest(d.Recheck, expiry)), c.planCommand(u)))
	return until
}

func (c *Core) want(u *unit, d rules.Decision, until time.Time) {
	if d.State != u.relay.Wanted() {
		u.onEdge = d.State != devices.None && u.edge != 0 && u.edge <= c.uptime
	}
	if (d.State != u.relay.Wanted() || d.Reason != u.reason) && !u.orphan {
		c.settings.Log.Debug("wanted state changed", "device", u.ID, "wanted", d.State, "reason", d.Reason)
		c.statuses.push(u)
	}
	u.reason = d.Reason
	u.relay.Want(c.uptime, d.State, until)
}

// planEdge places the next change of a unit's rules on the timeline, if it is within the plan's horizon.
func (c *Core) planEdge(u *unit, recheck time.Time) instant {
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
