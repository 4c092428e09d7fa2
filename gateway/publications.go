package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/gateway/internal/feed"
	"github.com/tapwheel/tapwheel/gateway/internal/upkeep"
	"github.com/tapwheel/tapwheel/store"
)

const (
	// statusPause is the least time between two of the gateway's own statuses.
	statusPause = time.Second
	// publishedAlerts keeps that status under 100 KB.
	publishedAlerts = 30
	// outdated, as a unit's shown, is the fingerprint of no status.
	outdated = 1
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
	statuses unitQueue // that may have changed
	repeats  unitQueue // that are to go again, changed or not
	outbox   outbox
	feed     *feed.Feed
}

func newPublisher(stored store.Rows[store.OutboxItem]) publisher {
	return publisher{statuses: unitQueue{mark: inStatuses}, repeats: unitQueue{mark: inRepeats}, outbox: outbox{Sequence: store.NewSequence(stored)}}
}

// republish queues every status and advert, changed or not.
func (p *publisher) republish(all []*unit) {
	p.stale = true
	for _, u := range all {
		if !u.released {
			u.unshown, u.advertised = true, false
			p.repeats.push(u)
		}
	}
}

// decided queues a status whose wanted state or reason is new. Unless that is
// the unit's first decision, it goes ahead of a republish.
func (p *publisher) decided(u *unit) {
	if u.reason() != "" && u.shown == 0 {
		u.shown = outdated
	}
	p.statuses.push(u)
}

// clearStray orders a status cleared that no device owns. It pushes no event out of the outbox.
func (p *publisher) clearStray(id devices.ID, known *units) {
	if known.byID[id] == nil && len(p.outbox.Items) < maxOutbox/2 {
		p.outbox.post(store.OutboxItem{Deleted: id})
	}
}

// Delivered is [Gateway.Delivered].
func (c *Core) Delivered(receipt Receipt) {
	c.publisher.outbox.DropBelow(int64(receipt))
	c.publisher.feed.Delivered(-int64(receipt))
}

// RequestLinkUp is [Gateway.RequestLinkUp].
func (c *Core) RequestLinkUp() {
	p := &c.publisher
	p.up, p.pauseEnd, p.outbox.next, p.outbox.withdrawnBelow = true, 0, 0, 0
	p.feed.Rewind()
	c.watchLinks(nil, nil)
	// An outage's changes may be as many as the devices, so they count as part of the republish.
	for _, u := range p.statuses.units {
		if u.Lock == nil && u.memory.Fault == nil {
			u.shown = 0
		}
	}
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
	return p.up && (c.statusDue() || p.outbox.unsent() < p.outbox.End() || ((p.feed.Due() || !p.statuses.empty() || !p.repeats.empty()) && c.clock.Uptime >= c.sender.burstEnd))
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
		return retained(c.settings.RequestTopics().Status(), encode(c.Site(publishedAlerts).Status)), true
	case p.outbox.unsent() < p.outbox.End():
		return c.nextFromOutbox(), true
	case p.feed.Due():
		payload, receipt := p.feed.Take()
		return Publication{Message: Message{Topic: c.settings.RequestTopics().Changes(), Payload: payload}, Receipt: Receipt(-receipt)}, true
	}
	return c.nextDeviceStatus()
}

// nextFromOutbox clears a deleted device's advert before its status, so that the advert's reader never meets an empty one.
func (c *Core) nextFromOutbox() (p Publication) {
	o, topics, advertiser := &c.publisher.outbox, c.settings.RequestTopics(), c.settings.Advertiser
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

// nextDeviceStatus gives changes first, and then what is only published again.
func (c *Core) nextDeviceStatus() (Publication, bool) {
	p := &c.publisher
	for range sliceSize {
		u := p.statuses.pop()
		if u == nil {
			if u = p.repeats.pop(); u == nil {
				break
			}
			if !u.unshown {
				continue // a change took it ahead
			}
			u.shown = outdated
		}
		if u.unshown && u.shown == 0 {
			continue // nothing tells that it has changed, so it keeps its place
		}
		if payload, due := u.dueStatus(c.statusOf(u), c.clock.Uptime, c.settings.ReadingsEvery); due {
			if advert, due := u.dueAdvert(c.settings.Advertiser); due {
				u.shown = outdated
				p.statuses.push(u) // its status follows
				return advert, true
			}
			u.unshown = false
			return retained(c.settings.RequestTopics().DeviceStatus(u.ID), payload), true
		}
	}
	return Publication{}, false
}

// dueStatus takes a status as published, if it has changed. New readings go
// with any other change, and by themselves at most once in readingsEvery.
func (u *unit) dueStatus(status api.DeviceStatus, now clock.Instant, readingsEvery time.Duration) (payload []byte, due bool) {
	m := u.meter
	if m != nil {
		status.Readings = m.Shown
	}
	payload = encode(status)
	due = api.Fingerprint(payload) != u.shown
	if m != nil && m.Shown != m.Notable && (due || now >= m.QuietUntil) {
		if !due {
			m.QuietUntil = now + readingsEvery
		}
		m.Shown, status.Readings = m.Notable, m.Notable
		payload, due = encode(status), true
	}
	if due {
		u.shown = api.Fingerprint(payload)
	}
	return payload, due
}

// outline is all by which a device's own message can change its status, but for its readings.
type outline struct {
	stamp     stamp
	memory    store.Memory
	confirmed bool
	turn      *turn
	upkeep    upkeep.Plug
}

func (u *unit) outline() outline {
	o := outline{stamp: u.stamp, memory: u.memory, confirmed: u.relay.Confirmed(), turn: u.turn}
	if u.upkeep != nil {
		o.upkeep = *u.upkeep
	}
	return o
}

// hasNewReadings says that some may be published now.
func (u *unit) hasNewReadings(now clock.Instant) bool {
	return u.meter != nil && u.meter.Shown != u.meter.Notable && now >= u.meter.QuietUntil
}

// readingsDue is when readings that are held back may be published.
func (u *unit) readingsDue(now clock.Instant) clock.Instant {
	if m := u.meter; m != nil && m.Shown != m.Notable && m.QuietUntil > now {
		return m.QuietUntil
	}
	return clock.Never
}

// dueAdvert gives a device's advert, if this connection has not carried it as it now is.
func (u *unit) dueAdvert(advertiser Advertiser) (Publication, bool) {
	if advertiser == nil || u.advertised {
		return Publication{}, false
	}
	u.advertised = true
	return retained(advertiser.Topic(u.ID), advertiser.Advert(u.ID, u.Name)), true
}

func retained(topic string, payload []byte) Publication {
	return Publication{Message: Message{Topic: topic, Payload: payload, Retained: true}}
}
