package gateway

import (
	"hash/fnv"

	"github.com/tapwheel/tapwheel/devices"
)

// RequestLinkUp is [Gateway.RequestLinkUp].
func (c *Core) RequestLinkUp() {
	c.requestLinkUp = true
	c.republish()
}

// RequestLinkDown is [Gateway.RequestLinkDown].
func (c *Core) RequestLinkDown(error) { c.requestLinkUp = false }

// republish queues every status, changed or not.
func (c *Core) republish() {
	c.statusStale = true
	for _, u := range c.units {
		if !u.orphan {
			u.shown = 0
			c.statuses.push(u)
		}
	}
}

func (c *Core) hasPublications() bool {
	return c.requestLinkUp && (c.statusStale || len(c.removed) > 0 || !c.statuses.empty())
}

// NextPublication returns the next status that differs from the one last
// published. It may give up early on a long run of unchanged ones.
func (c *Core) NextPublication() (Message, bool) {
	if !c.requestLinkUp {
		return Message{}, false
	}
	if c.statusStale {
		c.statusStale = false
		return Message{Topic: c.settings.Prefix() + "/status", Payload: encode(c.Status()), Retained: true}, true
	}
	if len(c.removed) > 0 {
		id := c.removed[0]
		c.removed = c.removed[1:]
		return Message{Topic: c.statusTopic(id), Retained: true}, true
	}
	for range sliceSize {
		u := c.statuses.pop()
		if u == nil {
			break
		}
		payload := encode(c.statusOf(u))
		hash := fnv.New64a()
		_, _ = hash.Write(payload)
		if hash.Sum64() != u.shown {
			u.shown = hash.Sum64()
			return Message{Topic: c.statusTopic(u.ID), Payload: payload, Retained: true}, true
		}
	}
	return Message{}, false
}

func (c *Core) statusTopic(id devices.ID) string {
	return c.settings.Prefix() + "/devices/" + string(id) + "/status"
}
