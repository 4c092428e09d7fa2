package gateway

import (
	"hash/fnv"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/wheel"
)

const (
	// maxLetters caps the outbox. Beyond it the oldest are dropped.
	maxLetters = 20_000
	// lettersPerReceipt bounds what a lost connection makes the gateway repeat.
	lettersPerReceipt = 32
	// statusPause is the least time between two of the gateway's own statuses.
	statusPause = time.Second
	// publishedAlerts keeps that status under 100 KB.
	publishedAlerts = 30
)

// Publication is a message for the requests' broker.
type Publication struct {
	Message
	// Receipt, unless zero, goes to Delivered once the broker has acknowledged
	// this message and all before it.
	Receipt Receipt
}

// Receipt stands for the events published so far.
type Receipt int64

// outbox holds what must reach the broker even after an outage and a restart.
// Statuses are not in it: only the latest of each matters.
type outbox struct {
	tail[store.Letter]
	next int64 // the first letter not yet sent on this connection
	// withdrawnBelow is past the last letter that cleared an announcement on this connection.
	withdrawnBelow int64
}

func (o *outbox) unsent() int64 { return max(o.next, o.First) }

func (c *Core) post(letter store.Letter) {
	c.outbox.push(letter)
	c.outbox.dropBelow(c.outbox.End() - maxLetters)
}

// postClearings orders the statuses of a draft's deleted devices cleared. The
// orders share its commit, so no crash leaves a status without a device.
func (d *draft) postClearings() {
	for _, id := range sortedKeys(d.batch.Devices) {
		if d.batch.Devices[id] == nil {
			d.core.post(store.Letter{Deleted: id})
		}
	}
}

// Delivered is [Gateway.Delivered].
func (c *Core) Delivered(receipt Receipt) { c.outbox.dropBelow(int64(receipt)) }

// pause is a flag that the wheel lowers.
type pause struct {
	on    bool
	timer wheel.Handle
}

func (p *pause) ring(*Core) { p.on = false }

func (p *pause) start(c *Core, length time.Duration) {
	p.on = true
	c.arm(&p.timer, p, c.uptime+length)
}

// RequestLinkUp is [Gateway.RequestLinkUp].
func (c *Core) RequestLinkUp() {
	c.requestLinkUp, c.outbox.next, c.statusPause.on = true, 0, false
	c.outbox.withdrawnBelow = 0
	c.requestLinkChanged(nil)
	c.republish()
}

// RequestLinkDown is [Gateway.RequestLinkDown].
func (c *Core) RequestLinkDown(cause error) {
	c.requestLinkUp = false
	c.requestLinkChanged(cause)
}

// republish queues every status and announcement, changed or not.
func (c *Core) republish() {
	c.statusStale = true
	for _, u := range c.units {
		if !u.orphan {
			u.shown, u.announced = 0, 0
			c.statuses.push(u)
		}
	}
}

// HasPublications says NextPublication has not yet given all it has.
func (c *Core) HasPublications() bool {
	return c.requestLinkUp && (c.statusDue() || c.hasLetters() || (!c.statuses.empty() && !c.burst.on))
}

func (c *Core) statusDue() bool  { return c.statusStale && !c.statusPause.on }
func (c *Core) hasLetters() bool { return c.outbox.unsent() < c.outbox.End() }

// NextPublication returns the next event, or status or announcement that differs
// from the one last published. It may give up early on a long run of unchanged ones.
func (c *Core) NextPublication() (Publication, bool) {
	switch {
	case !c.requestLinkUp:
		return Publication{}, false
	case c.statusDue():
		c.statusStale = false
		c.statusPause.start(c, statusPause)
		return retained(c.settings.Prefix()+"/status", encode(c.status(publishedAlerts))), true
	case c.hasLetters():
		return c.nextLetter(), true
	case c.burst.on:
		return Publication{}, false
	}
	return c.nextDeviceStatus()
}

func (c *Core) nextLetter() (p Publication) {
	o := &c.outbox
	o.next = o.unsent()
	letter := o.Items[o.next-o.First]
	if first, due := c.beforeClearing(letter.Deleted); due {
		return first
	}
	if u := c.byID[letter.Deleted]; u != nil {
		// The deletion failed, is not yet stored, or was undone.
		p, u.shown = retained(c.statusTopic(u.ID), encode(c.statusOf(u))), 0
	} else if letter.Deleted != "" {
		p = retained(c.statusTopic(letter.Deleted), nil)
	} else {
		p.Message = Message{Topic: c.settings.Prefix() + "/events", Payload: letter.Event}
	}
	if o.next++; o.next == o.End() || o.next%lettersPerReceipt == 0 {
		p.Receipt = Receipt(o.next)
	}
	return p
}

func (c *Core) nextDeviceStatus() (Publication, bool) {
	for range sliceSize {
		u := c.statuses.pop()
		if u == nil {
			break
		}
		if p, due := c.dueAnnouncement(u); due {
			c.statuses.push(u) // its status follows
			return p, true
		}
		status := c.statusOf(u)
		if u.meter != nil {
			status.Readings = u.meter.Notable
		}
		payload := encode(status)
		if hash := fingerprint(payload); hash != u.shown {
			u.shown = hash
			return retained(c.statusTopic(u.ID), payload), true
		}
	}
	return Publication{}, false
}

func fingerprint(data []byte) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write(data)
	return hash.Sum64()
}

func retained(topic string, payload []byte) Publication {
	return Publication{Message: Message{Topic: topic, Payload: payload, Retained: true}}
}

func (c *Core) statusTopic(id devices.ID) string {
	return c.settings.Prefix() + "/devices/" + string(id) + "/status"
}
