package gateway

import (
	"encoding/json"
	"strings"

	"github.com/tapwheel/tapwheel/devices"
)

// Outgoing is one thing to do on the devices' broker: subscribe to some
// filters if there are any, else publish a command. Commands are never retained.
type Outgoing struct {
	Subscribe []string
	Message
}

// DeviceLinkUp is [Gateway.DeviceLinkUp].
func (c *Core) DeviceLinkUp() {
	c.deviceLinkUp = true
	c.deviceLinkChanged(nil)
	base := c.settings.Prefix() + "/devices/+/"
	c.unsubscribed = []string{base + "state", base + "online"}
	for _, u := range c.units {
		u.relay.Reconnected(c.uptime)
	}
	c.plan.unswept = len(c.units)
}

// DeviceLinkDown is [Gateway.DeviceLinkDown].
func (c *Core) DeviceLinkDown(cause error) {
	c.deviceLinkUp = false
	c.deviceLinkChanged(cause)
}

func (c *Core) hasCommands() bool {
	return c.deviceLinkUp && (len(c.unsubscribed) > 0 || !c.commands.empty())
}

// NextCommand returns the next thing to send, and takes it as sent. It decides
// afresh, so a command always carries the state wanted at this moment.
func (c *Core) NextCommand() (Outgoing, bool) {
	if !c.deviceLinkUp {
		return Outgoing{}, false
	}
	if filters := c.unsubscribed; len(filters) > 0 {
		c.unsubscribed = nil
		return Outgoing{Subscribe: filters}, true
	}
	for u := c.commands.pop(); u != nil; u = c.commands.pop() {
		until := c.look(u)
		if u.gone || !u.relay.Due(c.uptime) {
			continue
		}
		command := devices.Command{State: u.relay.Wanted(), Reason: u.reason, At: c.shownTime(u, c.now.Wall), Until: until}
		u.relay.Sent(c.uptime, &c.settings.Policy)
		c.look(u)
		return Outgoing{Message: Message{Topic: c.commandTopic(u.Address), Payload: encode(command)}}, true
	}
	return Outgoing{}, false
}

func (c *Core) commandTopic(a devices.Address) string {
	return c.settings.Prefix() + "/devices/" + a.Topic + "/command"
}

// Receive is [Gateway.Receive].
func (c *Core) Receive(m Message) {
	cut := strings.LastIndexByte(m.Topic, '/') + 1
	u := c.byTopic[m.Topic[:cut]+"command"]
	if u == nil {
		return
	}
	c.look(u) // an edge may be due that the wheel has yet to ring
	switch m.Topic[cut:] {
	case "state":
		if state := devices.ParseState(m.Payload); state != devices.None {
			u.relay.Report(c.uptime, state, m.Retained)
		}
	case "online":
		if presence := devices.ParsePresence(m.Payload); presence != devices.Unannounced {
			u.relay.Announce(c.uptime, presence, m.Retained)
		}
	}
	c.look(u)
}

// encode writes one of the gateway's own messages, whose types always marshal.
func encode(message any) []byte {
	payload, _ := json.Marshal(message)
	return payload
}
