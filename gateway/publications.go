package gateway

import (
	"hash/fnv"
	"time"

	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/store"
)

const (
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

// publisher holds what is to go to the requests' broker.
type publisher struct {
	up       bool
	stale    bool // the gateway's own status is
	pauseEnd clock.Instant
	statuses unitQueue
	outbox   outbox
}

func newPublisher(stored store.Rows[store.OutboxItem]) publisher {
	return publisher{statuses: unitQueue{mark: inStatuses}, outbox: outbox{Sequence: store.NewSequence(stored)}}
}

// republish queues every status and advert, changed or not.
func (p *publisher) republish(all []*unit) {
	p.stale = true
	for _, u := range all {
		if !u.released {
			u.shown, u.advertised = 0, 0
			p.statuses.push(u)
		}
	}
}

// Delivered is [Gateway.Delivered].
func (c *Core) Delivered(receipt Receipt) { c.publisher.outbox.DropBelow(int64(receipt)) }

// RequestLinkUp is [Gateway.RequestLinkUp].
func (c *Core) RequestLinkUp() {
	p := &c.publisher
	p.up, p.pauseEnd, p.outbox.next, p.outbox.withdrawnBelow = true, 0, 0, 0
	c.watchLinks(nil, nil)
	p.republish(c.units.all)
}

// RequestLinkDown is [Gateway.RequestLinkDown].
func (c *Core) RequestLinkDown(cause error) {
	c.publisher.up = false
	c.watchLinks(nil, cause)
}

// HasPublications says NextPublication has not yet given all it has.
func (c *Core) HasPublications() bool {
	p := &c.publisher
	return p.up && (c.statusDue() || p.outbox.unsent() < p.outbox.End() || (!p.statuses.empty() && c.clock.Uptime >= c.sender.burstEnd))
}

func (c *Core) statusDue() bool {
	return (c.publisher.stale || c.alerts.Changed) && c.clock.Uptime >= c.publisher.pauseEnd
}

// NextPublication returns the next event, or status or advert that differs
// from the one last published. It may give up early on a long run of unchanged ones.
func (c *Core) NextPublication() (Publication, bool) {
	switch p := &c.publisher; {
	case !c.HasPublications():
		return Publication{}, false
	case c.statusDue():
		p.stale, c.alerts.Changed, p.pauseEnd = false, false, c.clock.Uptime+statusPause
		return retained(c.settings.Topics().Status(), encode(c.Site(publishedAlerts).Status)), true
	case p.outbox.unsent() < p.outbox.End():
		return c.nextFromOutbox(), true
	}
	return c.nextDeviceStatus()
}

// nextFromOutbox clears a deleted device's advert before its status, so that the advert's reader never meets an empty one.
func (c *Core) nextFromOutbox() (p Publication) {
	o, topics, advertiser := &c.publisher.outbox, c.settings.Topics(), c.settings.Advertiser
	item := o.peek()
	switch u := c.units.byID[item.Deleted]; {
	case u != nil: // the deletion failed, is not yet stored, or was undone
		if advert, due := u.dueAdvert(advertiser); due {
			return advert
		}
		p, u.shown = retained(topics.DeviceStatus(u.ID), encode(c.statusOf(u))), 0
	case item.Deleted == "":
		p.Message = Message{Topic: topics.Events(), Payload: item.Event}
	case advertiser != nil && o.withdrawnBelow <= o.next:
		o.withdrawnBelow = o.next + 1
		return retained(advertiser.Topic(item.Deleted), nil)
	default:
		p = retained(topics.DeviceStatus(item.Deleted), nil)
	}
	p.Receipt = o.take()
	return p
}

func (c *Core) nextDeviceStatus() (Publication, bool) {
	for range sliceSize {
		u := c.publisher.statuses.pop()
		if u == nil {
			break
		}
		if p, due := u.dueAdvert(c.settings.Advertiser); due {
			c.publisher.statuses.push(u) // its status follows
			return p, true
		}
		status := c.statusOf(u)
		if u.meter != nil {
			status.Readings = u.meter.Notable
		}
		payload := encode(status)
		if hash := fingerprint(payload); hash != u.shown {
			u.shown = hash
			return retained(c.settings.Topics().DeviceStatus(u.ID), payload), true
		}
	}
	return Publication{}, false
}

// dueAdvert gives a device's advert, if this connection has not carried it as it now is.
func (u *unit) dueAdvert(advertiser Advertiser) (Publication, bool) {
	if advertiser == nil {
		return Publication{}, false
	}
	name := fingerprint([]byte(u.Name))
	if name == u.advertised {
		return Publication{}, false
	}
	u.advertised = name
	return retained(advertiser.Topic(u.ID), advertiser.Advert(u.ID, u.Name)), true
}

func fingerprint(data []byte) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write(data)
	return hash.Sum64()
}

func retained(topic string, payload []byte) Publication {
	return Publication{Message: Message{Topic: topic, Payload: payload, Retained: true}}
}
