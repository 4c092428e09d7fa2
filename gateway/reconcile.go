package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/store"
)

// update is reconcile, and has the unit's status published if that has changed.
func (c *Core) update(u *unit) (until time.Time) {
	until = c.reconcile(u)
	if !u.gone && !u.released {
		c.publisher.statuses.push(u)
	}
	return until
}

// reconcile brings a unit up to date: it decides, queues what must be sent or
// saved, and sets the unit's timer for its next business. It returns the end
// of a wanted on, zero if that is unknown or the device has no use for it.
func (c *Core) reconcile(u *unit) (until time.Time) {
	if u.gone {
		return until
	}
	if u.profile != nil && u.profile.Spec.SilentIfUnchanged && !u.relay.Confirmed() {
		u.relay.TakeSilenceAsConsent()
		if u.relay.Confirmed() {
			c.confirmed(u)
		}
	}
	if u.awaited && u.relay.Confirmed() {
		u.awaited = false
		if u.canBeAsked() {
			c.clock.RecordSoon() // which takes its OnAt along
		}
		c.journal.Record(store.Entry{Kind: api.EntryConfirmed, Device: u.ID, State: u.relay.Wanted()})
	}
	if !u.released {
		c.journal.Count(u.subject(c.deviceLinkUp))
	}
	f := c.catalog.Facts(&u.Device, u.memory)
	var expiry time.Time
	stored := f.Memory
	f.Memory, expiry = rules.Expire(f, c.clock.Wall)
	c.remember(u, f.Memory)
	c.chores.dropCleared(u)
	if !u.released {
		u.heater = c.heating.Follow(u.heater, u.plug(c.deviceLinkUp), f)
		f.Warmup = u.heater.Warmup()
	}
	d, recount := c.heating.Admit(u.heater, u.plug(c.deviceLinkUp), c.decideOwed(u, f))
	if u.released && !u.relay.Owed() && !u.memory.Timed {
		c.remove(u)
		c.save(u)
		return until
	}
	var carried time.Time
	if d.State == devices.On && u.profile != nil && (u.profile.CarriesUntil() || needsEnd(u)) {
		until = c.catalog.EdgeAfter(&u.Device, f, d).At
		if u.profile.CarriesUntil() {
			carried = until
		}
	}
	c.want(u, d, carried)
	if u.loaded && d.Reason != devices.ReasonClock {
		u.loaded = false
		f.Memory = stored // with what has run out since the last run
		u.resume(f, c.clock)
	}
	if u.noteOnAt(c.clock) {
		c.chores.unsaved.push(u)
	}
	if c.catalog.WaitIsOver(&u.Device) {
		c.save(u)
	}
	judgeAt := c.monitors.follow(u, c.deviceLinkUp)
	c.timers.arm(&u.timer, u, min(judgeAt, recount, c.watch(u), c.plan.edgeOf(u, rules.Earliest(d.Recheck, expiry)), c.planCommand(u), c.chores.plan(u, until), u.readingsDue(c.clock.Uptime)))
	return until
}

func (c *Core) want(u *unit, d rules.Decision, until time.Time) {
	if d.State != u.relay.Wanted() {
		u.onEdge = d.State != devices.None && d.Reason != devices.ReasonBudget && u.edge != 0 && u.edge <= c.clock.Uptime
	}
	if (d.State != u.relay.Wanted() || d.Reason != u.reason()) && !u.released {
		c.settings.Log.Debug("wanted state changed", "device", u.ID, "wanted", d.State, "reason", d.Reason)
		c.publisher.decided(u)
	}
	u.dropDoubtfulQuestion(c.clock.Uptime, c.settings.Backstop.Margin)
	u.tell(c.clock.Uptime, d, until)
	u.restamp(c, d.Reason != u.reason())
	u.rule = d.Reason.Code()
}

// edgeOf places the next change of a unit's rules on the timeline, if it is within the plan's horizon.
func (p *plan) edgeOf(u *unit, recheck time.Time) clock.Instant {
	edge := clock.Never
	if !recheck.IsZero() && recheck.Before(p.horizon) {
		edge = p.clock.InstantOf(recheck)
	}
	if !u.onEdge {
		u.edge = edge
	}
	return edge
}

// planCommand queues a command that is due, or else gives when one will be.
func (c *Core) planCommand(u *unit) clock.Instant {
	switch try, ok := u.relay.NextTry(); {
	case !ok || u.profile == nil:
		u.turn = nil
	case try > c.clock.Uptime:
		u.turn = nil
		return try
	default:
		c.enqueue(u)
	}
	return clock.Never
}
