package gateway

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/gateway/internal/alerts"
)

// routes finds the units that a message is about, at a cost that depends on
// the profiles in use and not on the number of devices.
type routes struct {
	profiles []*devices.Profile // in use
	shapes   []devices.Shape    // each has its subscriptions
	nodes    map[devices.Address]*node

	unsubscribed []devices.Shape // to be subscribed to before the next command
	// stale shapes have gained a device. Only subscribing again brings its
	// retained messages, which the embedded broker stores a moment late.
	stale     []devices.Shape
	refreshAt clock.Instant
}

func newRoutes() routes { return routes{nodes: map[devices.Address]*node{}, refreshAt: clock.Never} }

func (r *routes) advance(now clock.Instant) {
	if now >= r.refreshAt {
		r.unsubscribed, r.stale, r.refreshAt = append(r.unsubscribed, r.stale...), nil, clock.Never
	}
}

func (r *routes) add(shape devices.Shape) {
	r.shapes, r.unsubscribed = append(r.shapes, shape), append(r.unsubscribed, shape)
	if !slices.Contains(r.profiles, shape.Profile) {
		r.profiles = append(r.profiles, shape.Profile)
	}
}

func (r *routes) takeFilters() (filters []string) {
	for _, shape := range r.unsubscribed {
		filters = append(filters, shape.Filters()...)
	}
	r.unsubscribed = nil
	slices.Sort(filters)
	return slices.Compact(filters)
}

// node is the devices whose topics have one root: those behind a bridge, or
// the switches of one node.
type node struct {
	root  devices.Address
	units []*unit

	bridge devices.Presence
	drops  devices.Chatter
}

func rootOf(u *unit) (root devices.Address, ok bool) {
	if u.profile != nil {
		root = devices.Address{Profile: u.Profile, Topic: u.profile.Root(u.Topic)}
	}
	return root, root.Topic != ""
}

func (n *node) alert() alerts.ID { return alerts.ID{Kind: api.AlertOffline, Subject: n.root.Topic} }

// route lets a unit be heard. A changed configuration may have taken its
// profile away or given its topic to another; it then cannot be spoken to.
func (c *Core) route(u *unit) {
	topic := c.catalog.CommandTopic(u.Address)
	u.profile = nil
	if !c.units.byTopic.claim(topic, u) {
		c.units.seconds[topic] = append(c.units.seconds[topic], u)
		return
	}
	u.profile = c.catalog.Profile(u.Address)
	if u.profile == nil {
		return
	}
	if n := c.routes.join(u); n != nil && n.bridge == devices.Offline {
		u.relay.AnnounceBridge(c.clock.Uptime, n.bridge, true, &c.settings.Policy)
	}
	r, shape := &c.routes, u.profile.ShapeOf(u.Topic)
	if !slices.Contains(r.shapes, shape) {
		r.add(shape)
	}
	if c.deviceLinkUp && !u.released && !slices.Contains(r.stale, shape) {
		// The wait grows with the site, since a refresh replays all its retained messages.
		r.stale, r.refreshAt = append(r.stale, shape), min(r.refreshAt, c.clock.Uptime+500*time.Millisecond+time.Duration(len(c.units.all))*5*time.Millisecond)
	}
}

// join puts a unit in its node, if it has one.
func (r *routes) join(u *unit) *node {
	root, ok := rootOf(u)
	if !ok {
		return nil
	}
	if r.nodes[root] == nil {
		r.nodes[root] = &node{root: root}
	}
	n := r.nodes[root]
	u.place, n.units = int32(len(n.units)), append(n.units, u)
	return n
}

func (c *Core) unroute(u *unit) {
	topic := c.catalog.CommandTopic(u.Address)
	c.units.byTopic.leave(topic, u)
	if rest := slices.DeleteFunc(c.units.seconds[topic], func(second *unit) bool { return second == u }); len(rest) > 0 {
		c.units.seconds[topic] = rest
	} else {
		delete(c.units.seconds, topic)
	}
	root, ok := rootOf(u)
	if !ok {
		return
	}
	n := c.routes.nodes[root]
	last := n.units[len(n.units)-1]
	last.place, n.units[u.place] = u.place, last
	n.units = slices.Delete(n.units, len(n.units)-1, len(n.units))
	if len(n.units) == 0 {
		delete(c.routes.nodes, root)
		c.alerts.Working(n.alert(), 0)
	}
}
