package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/gateway/internal/upkeep"
	"github.com/tapwheel/tapwheel/store"
)

// Each plug answers, and a broker drops what overflows a subscriber's queue. So
// at most choreWindow plugs are seen to in each choreRest.
const (
	choreWindow = 128
	choreRest   = 100 * time.Millisecond
)

// chores holds the units whose timers or settings are due. They go after every command.
type chores struct {
	settings *Settings
	clock    *clock.Timeline

	due      unitQueue
	rest     []devices.Message // of the last unit
	served   int               // until reopenAt
	reopenAt clock.Instant
	// unsaved has the devices whose rows are out of date only in Timed or OnAt, which are not worth a commit.
	unsaved unitQueue
}

func newChores(settings *Settings, timeline *clock.Timeline) chores {
	return chores{settings: settings, clock: timeline, due: unitQueue{mark: inChores}, unsaved: unitQueue{mark: inTimed}}
}

// facts takes the end of the wanted on, which only a plan and a status need.
func (c *chores) facts(u *unit, end time.Time) upkeep.Facts {
	return upkeep.Facts{
		Clock: c.clock, Profile: u.profile, Relay: &u.relay, Backstop: c.settings.Backstop, Retry: c.settings.Policy.RetryFirst,
		End: end, Timed: u.memory.Timed, LeftAlone: u.reason() == devices.ReasonNone, Gone: u.released,
	}
}

// needsEnd says that a unit's timer is set by the end of its on. That is not worked out ahead of the on.
func needsEnd(u *unit) bool {
	return u.profile.Timer != nil && u.relay.Confirmed() && u.relay.Wanted() == devices.On
}

// plan queues a unit whose upkeep is due, and gives when to look again.
func (c *chores) plan(u *unit, end time.Time) clock.Instant {
	if u.profile == nil {
		return clock.Never
	}
	if u.upkeep == nil {
		if !upkeep.Needed(u.profile) || (!c.settings.Backstop.Enabled && !u.memory.Timed) {
			return clock.Never
		}
		u.upkeep = new(upkeep.Plug)
	}
	send, recheck := u.upkeep.Plan(c.facts(u, end))
	if send > c.clock.Uptime {
		return min(send, recheck)
	}
	c.due.push(u)
	return recheck
}

// setTimed keeps the record of a timer that must one day be cleared.
func (c *chores) setTimed(u *unit, timed bool) {
	if timed != u.memory.Timed && !u.released {
		c.unsaved.push(u)
	}
	u.memory.Timed = timed
}

// dropCleared ends that record once the timer is gone, or there is no way to clear it.
func (c *chores) dropCleared(u *unit) {
	if u.memory.Timed && ((u.upkeep != nil && u.upkeep.Untimed()) || (u.profile != nil && u.profile.Timer == nil)) {
		c.setTimed(u, false)
	}
}

// abandon clears, once, the timer of a plug that passes to a profile which could not.
func (c *chores) abandon(release *store.Release, last, next *devices.Profile) {
	if release.Timed && last != nil && last.Timer != nil && next != nil && next.Timer == nil {
		command := devices.Command{Device: release.Device, Topic: release.Topic, At: c.clock.Local(c.clock.Wall), Seq: new(devices.Sequence)}
		c.rest = append(c.rest, last.Timer.Clear(&command))
	}
}

func (c *chores) hear(u *unit, reading *devices.Reading, retained bool) {
	if retained && !reading.Settings.Listed {
		return
	}
	if _, echoed := reading.Timer.Left(c.clock.Wall); u.upkeep == nil && (echoed || reading.Settings.Listed) {
		u.upkeep = new(upkeep.Plug)
	}
	if u.upkeep != nil {
		u.upkeep.Hear(c.facts(u, time.Time{}), reading)
	}
}

// switched is told of each command that is sent, and each press.
func (c *chores) switched(u *unit, state devices.State) {
	if u.upkeep != nil && state == devices.On {
		u.upkeep.SwitchedOn(c.facts(u, time.Time{}))
	}
}

func (c *chores) hasDue(burstEnd clock.Instant) bool {
	now := c.clock.Uptime
	return len(c.rest) > 0 || (!c.due.empty() && now >= burstEnd && (c.served < choreWindow || now >= c.reopenAt))
}

func (c *chores) next() *unit {
	if now := c.clock.Uptime; now >= c.reopenAt {
		c.served, c.reopenAt = 0, now+choreRest
	}
	c.served++
	return c.due.pop()
}

func (c *chores) takeMessage() Outgoing {
	m := c.rest[0]
	c.rest = c.rest[1:]
	return Outgoing{Message: m}
}

// takeChore builds the next unit's messages about a timer or a setting, just before they are sent.
func (c *Core) takeChore() {
	u := c.chores.next()
	if u == nil {
		return
	}
	u.queues |= inChores // so that bringing it up to date does not queue it again
	end := c.update(u)
	u.queues &^= inChores
	if u.gone || u.upkeep == nil || u.profile == nil {
		return
	}
	work := u.upkeep.Next(c.chores.facts(u, end), devices.Command{Device: u.ID, Topic: u.Topic, Reason: u.reason(), At: c.catalog.Shown(&u.Device, c.clock.Wall), Seq: &u.seq})
	c.chores.rest = work.Messages
	c.chores.setTimed(u, u.memory.Timed || work.Timed)
	if work.RepeatOn {
		u.relay.Resend(c.clock.Uptime)
	}
	c.update(u)
}
