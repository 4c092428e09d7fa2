package gateway

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/gateway/internal/journal"
	"github.com/tapwheel/tapwheel/store"
)

// Outgoing is one thing to do on the devices' broker: subscribe to some
// filters if there are any, else publish a message. None is ever retained.
type Outgoing struct {
	Subscribe []string
	Message
}

// DeviceLinkUp is [Gateway.DeviceLinkUp].
func (c *Core) DeviceLinkUp() {
	c.deviceLinkUp, c.sender.query, c.chores.rest = true, nil, nil
	c.watchLinks(nil, nil)
	c.routes.unsubscribed, c.routes.stale = slices.Clone(c.routes.shapes), nil
	for _, u := range c.units.all {
		u.relay.Reconnected(c.clock.Uptime)
		if u.upkeep != nil {
			u.upkeep.Reconnected()
		}
	}
	c.plan.sweepAll()
}

// DeviceLinkDown is [Gateway.DeviceLinkDown].
func (c *Core) DeviceLinkDown(cause error) {
	if c.deviceLinkUp {
		c.plan.sweepAll()
	}
	c.deviceLinkUp = false
	c.watchLinks(cause, nil)
	for _, n := range c.routes.nodes {
		n.bridge = devices.Unannounced
		c.alerts.Unknown(n.alert())
	}
}

func (c *Core) hasCommands() bool {
	return c.deviceLinkUp && (len(c.routes.unsubscribed) > 0 || c.sender.hasDue(c.clock.Uptime) || len(c.circuits.ready) > 0 || !c.monitors.asks.empty() || c.chores.hasDue(c.sender.burstEnd))
}

// NextCommand returns the next thing to send, and takes it as sent. It decides
// afresh, so a command always carries the state wanted at this moment.
func (c *Core) NextCommand() (Outgoing, bool) {
	// To decide afresh can make something of a higher rank due, such as the off of a heater that has lost its room.
	for now := c.clock.Uptime; c.hasCommands(); {
		switch query := c.sender.query; {
		case len(c.routes.unsubscribed) > 0:
			return Outgoing{Subscribe: c.routes.takeFilters()}, true
		case query != nil:
			c.sender.query = nil
			return Outgoing{Message: *query}, true
		case len(c.chores.rest) > 0:
			return c.chores.takeMessage(), true
		case c.sender.hasDue(now):
			u := c.sender.next(now)
			if c.journal.BusyUntil = c.sender.burstEnd; u == nil || !u.relay.Due(now) {
				continue // it was sent, or confirmed, while it waited
			}
			if until := c.update(u); !u.gone && u.profile != nil && u.turn == nil && u.relay.Due(now) {
				if u.relay.Attempts() > 0 {
					c.sender.retried(now)
				}
				return c.send(u, until), true
			}
		case len(c.circuits.ready) > 0:
			if u, until := c.nextPaced(); u != nil {
				return c.send(u, until), true
			}
		case !c.monitors.asks.empty():
			if ask, ok := c.monitors.nextAsk(c.catalog); ok {
				return ask, true
			}
		default:
			c.takeChore()
		}
	}
	return Outgoing{}, false
}

func (c *Core) send(u *unit, until time.Time) Outgoing {
	command := devices.Command{
		Device: u.ID, Topic: u.Topic, State: u.relay.Wanted(), Reason: u.reason(), At: c.catalog.Shown(&u.Device, c.clock.Wall), Until: until, Seq: &u.seq,
	}
	if u.relay.AsksFirst(u.profile) {
		question := u.profile.Question(&command)
		u.relay.Asked(c.clock.Uptime, &c.settings.Policy)
		c.update(u)
		return Outgoing{Message: question}
	}
	out := Outgoing{Message: Message{Topic: u.profile.CommandTopic(u.Topic), Payload: u.profile.Payload(&command)}}
	if u.relay.NeedsQuery() {
		if query, ok := u.profile.Query(&command); ok {
			c.sender.query = new(query)
		}
	}
	u.loaded = false
	u.recordCommand(c.journal, c.clock.Uptime)
	c.stats.Commands++
	if u.relay.Attempts() > 0 {
		c.stats.Retries++
	}
	if u.onEdge {
		u.onEdge = false
		c.stats.Lateness.Observe(c.clock.Uptime - u.edge)
	}
	u.relay.Sent(c.clock.Uptime, &c.settings.Policy)
	c.chores.switched(u, command.State)
	c.update(u)
	return out
}

// recordCommand leaves out retries, repeats that could change nothing, and the
// corrections of a device that chatters.
func (u *unit) recordCommand(j *journal.Journal, now clock.Instant) {
	wanted, reported := u.relay.Wanted(), u.relay.Reported()
	corrects := !u.awaited && reported != wanted && reported != devices.None
	if wanted != u.recorded || (corrects && !u.relay.Chattering(now)) {
		u.recorded, u.awaited = wanted, true
		j.Record(store.Entry{Kind: api.EntryCommand, Device: u.ID, State: wanted, Reason: u.reason()})
	}
}

// confirmed is told when a device confirms a command.
func (c *Core) confirmed(u *unit) {
	c.stats.Confirmations++
	if u.relay.Attempts() > 1 {
		c.sender.outstanding = max(0, c.sender.outstanding-1)
	}
}
