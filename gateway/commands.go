package gateway

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
)

// Outgoing is one thing to do on the devices' broker: subscribe to some
// filters if there are any, else publish a message. None is ever retained.
type Outgoing struct {
	Subscribe []string
	Message
}

// DeviceLinkUp is [Gateway.DeviceLinkUp].
func (c *Core) DeviceLinkUp() {
	c.deviceLinkUp, c.query = true, nil
	c.deviceLinkChanged(nil)
	c.routes.unsubscribed, c.routes.stale = slices.Clone(c.routes.shapes), nil
	for _, u := range c.units {
		u.relay.Reconnected(c.uptime)
	}
	c.sweepAll()
}

// DeviceLinkDown is [Gateway.DeviceLinkDown].
func (c *Core) DeviceLinkDown(cause error) {
	if c.deviceLinkUp {
		c.sweepAll()
	}
	c.deviceLinkUp = false
	c.deviceLinkChanged(cause)
	for _, h := range c.routes.hubs {
		h.bridge = devices.Unannounced
	}
}

func (c *Core) hasCommands() bool {
	return c.deviceLinkUp && (len(c.routes.unsubscribed) > 0 || c.query != nil || !c.commands.empty() || c.retries.ready() || len(c.readyCircuits) > 0)
}

// NextCommand returns the next thing to send, and takes it as sent. It decides
// afresh, so a command always carries the state wanted at this moment.
func (c *Core) NextCommand() (Outgoing, bool) {
	switch query := c.query; {
	case !c.deviceLinkUp:
		return Outgoing{}, false
	case len(c.routes.unsubscribed) > 0:
		return Outgoing{Subscribe: c.routes.takeFilters()}, true
	case query != nil:
		c.query = nil
		return Outgoing{Message: *query}, true
	}
	for u := c.nextDue(); u != nil; u = c.nextDue() {
		if !u.relay.Due(c.uptime) {
			continue // it was sent, or confirmed, while it waited
		}
		if until := c.look(u); !u.gone && u.profile != nil && u.turn == nil && u.relay.Due(c.uptime) {
			if u.relay.Attempts() > 0 {
				c.retries.sent(c)
			}
			return c.send(u, until), true
		}
	}
	if u, until := c.nextPaced(); u != nil {
		return c.send(u, until), true
	}
	return Outgoing{}, false
}

func (c *Core) send(u *unit, until time.Time) Outgoing {
	command := devices.Command{
		Device: u.ID, Topic: u.Topic, State: u.relay.Wanted(), Reason: u.reason, At: c.shownTime(u, c.now.Wall), Until: until,
	}
	if topic, payload, ok := u.profile.Query(&command); ok && u.relay.NeedsQuery() {
		c.query = &Message{Topic: topic, Payload: payload}
	}
	out := Outgoing{Message: Message{Topic: u.profile.CommandTopic(u.Topic), Payload: u.profile.Payload(&command)}}
	c.recordCommand(u)
	c.countCommand(u)
	u.relay.Sent(c.uptime, &c.settings.Policy)
	c.look(u)
	return out
}

// encode writes one of the gateway's own messages, whose types always marshal.
func encode(message any) []byte {
	payload, _ := json.Marshal(message)
	return payload
}
