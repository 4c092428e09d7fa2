package gateway

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/wheel"
)

// routes finds the units that a message is about, at a cost that depends on
// the profiles in use and not on the number of devices.
type routes struct {
	profiles []*devices.Profile // in use
	shapes   []devices.Shape    // each has its subscriptions
	hubs     map[devices.Address]*hub

	unsubscribed []devices.Shape // to be subscribed to before the next command
	// stale shapes have gained a device. Only subscribing again brings its
	// retained messages, which the embedded broker stores a moment late.
	stale   []devices.Shape
	refresh wheel.Handle
}

func (r *routes) ring(*Core) {
	r.unsubscribed, r.stale = append(r.unsubscribed, r.stale...), nil
}

// refreshDelay grows with the site, since a refresh replays all its retained messages.
func (c *Core) refreshDelay() time.Duration {
	return 500*time.Millisecond + time.Duration(len(c.units))*5*time.Millisecond
}

// commandTopic identifies a switch. One whose profile has left the
// configuration gets a name that no topic can have.
func (c *Core) commandTopic(a devices.Address) string {
	if profile := c.profile(a.Profile); profile != nil {
		return profile.CommandTopic(a.Topic)
	}
	return "#" + string(a.Profile) + "/" + a.Topic
}

// route lets a unit be heard. A changed configuration may have taken its
// profile away or given its topic to another; it then cannot be spoken to.
func (c *Core) route(u *unit) {
	topic := c.commandTopic(u.Address)
	if u.profile = nil; c.byTopic[topic] != nil {
		return
	}
	c.byTopic[topic] = u
	if u.profile = c.profile(u.Profile); u.profile == nil {
		return
	}
	c.joinHub(u)
	r, shape := &c.routes, u.profile.ShapeOf(u.Topic)
	if !slices.Contains(r.shapes, shape) {
		r.add(shape)
	}
	if c.deviceLinkUp && !u.orphan && !slices.Contains(r.stale, shape) {
		if r.stale = append(r.stale, shape); len(r.stale) == 1 {
			c.arm(&r.refresh, r, c.uptime+c.refreshDelay())
		}
	}
}

func (r *routes) add(shape devices.Shape) {
	r.shapes, r.unsubscribed = append(r.shapes, shape), append(r.unsubscribed, shape)
	if !slices.Contains(r.profiles, shape.Profile) {
		r.profiles = append(r.profiles, shape.Profile)
	}
}

func (c *Core) unroute(u *unit) {
	if topic := c.commandTopic(u.Address); c.byTopic[topic] == u {
		delete(c.byTopic, topic)
	}
	c.leaveHub(u)
}

func (r *routes) takeFilters() (filters []string) {
	for _, shape := range r.unsubscribed {
		filters = append(filters, shape.Filters()...)
	}
	r.unsubscribed = nil
	slices.Sort(filters)
	return slices.Compact(filters)
}

// Receive is [Gateway.Receive].
func (c *Core) Receive(m Message) {
	for _, profile := range c.routes.profiles {
		for source, sender := range profile.Match(m.Topic) {
			if !source.FromRoot() {
				if u := c.byTopic[profile.CommandTopic(sender)]; u != nil && u.profile == profile {
					c.hear(u, source.Read(m.Payload), m.Retained)
				}
			} else if h := c.routes.hubs[devices.Address{Profile: profile.Name, Topic: sender}]; h != nil {
				h.hear(c, source.Read(m.Payload), m.Retained)
			}
		}
	}
}
