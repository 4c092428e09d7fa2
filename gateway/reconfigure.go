package gateway

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
)

// Reconfigure takes the profiles, circuits, policy and calendars of new
// settings. On an error it takes nothing.
func (g *Gateway) Reconfigure(next Settings) (err error) {
	g.committing.Lock()
	defer g.committing.Unlock()
	g.with(func(c *Core) { err = c.Reconfigure(next) })
	return err
}

// Reconfigure is [Gateway.Reconfigure]. No commit may be under way, since a
// draft knows devices by the topics that their profiles give them.
func (c *Core) Reconfigure(next Settings) error {
	profiles := devices.Profiles{}
	for name, profile := range next.Profiles {
		if old := c.settings.Profiles[name]; old != nil && reflect.DeepEqual(old.Spec, profile.Spec) {
			profile = old // so its devices are left in peace
		}
		profiles[name] = profile
	}
	var affected []*unit
	for _, u := range c.units {
		if c.profiles.retired[u.Profile] != nil {
			continue
		}
		if u.profile != nil && profiles[u.Profile] == nil && !u.orphan {
			return fmt.Errorf("profiles.%s: is gone, but device %s still needs it; move or delete that first", u.Profile, u.ID)
		}
		if u.profile != profiles[u.Profile] {
			affected = append(affected, u)
		}
	}
	displaced, err := c.checkTopics(affected, profiles)
	if err != nil {
		return err
	}
	c.settings.Policy, c.settings.Staggers, c.settings.Calendars = next.Policy, next.Staggers, next.Calendars
	c.reroute(append(affected, displaced...), profiles)
	c.restagger()
	c.planDay()
	return nil
}

// checkTopics refuses profiles that would bring two devices to one command
// topic, where only one could be switched. It gives the orphans whose topics
// the affected devices take.
func (c *Core) checkTopics(affected []*unit, profiles devices.Profiles) (displaced []*unit, err error) {
	taken := map[string]*unit{}
	for _, u := range affected {
		if u.orphan || profiles[u.Profile] == nil {
			continue
		}
		topic := profiles[u.Profile].CommandTopic(u.Topic)
		other := taken[topic]
		if holder := c.byTopic[topic]; other == nil && holder != nil && (holder.profile == profiles[holder.Profile] || c.profiles.retired[holder.Profile] != nil) {
			other = holder
		}
		switch taken[topic] = u; {
		case other == nil:
		case other.orphan:
			displaced = append(displaced, other)
		case c.commandTopic(other.Address) != c.commandTopic(u.Address):
			return nil, fmt.Errorf("profiles.%s: would give devices %s and %s one command topic, %s; move or delete one of them first", u.Profile, other.ID, u.ID, topic)
		}
	}
	return displaced, nil
}

// restagger moves the turns of waiting devices to their circuits' new gaps.
func (c *Core) restagger() {
	for _, u := range c.units {
		if t := u.turn; t != nil {
			k, stagger := t.circuit, c.staggerOf(t.circuit.name)
			if stagger != k.Stagger {
				ahead := max(0, t.estimate-k.FreeAt) / k.Stagger
				t.estimate = max(c.uptime, freeAt(k, stagger)) + ahead*stagger
			}
		}
	}
	for _, name := range sortedKeys(c.circuits) {
		if k, stagger := c.circuits[name], c.staggerOf(name); stagger != k.Stagger {
			k.FreeAt, k.Stagger = freeAt(k, stagger), stagger
			c.arm(&k.timer, k, k.FreeAt)
		}
	}
}

// freeAt counts another stagger from a circuit's last switch-on.
func freeAt(k *circuit, stagger time.Duration) instant { return k.FreeAt - k.Stagger + stagger }

// reroute moves units to new profiles, as a restart would.
func (c *Core) reroute(units []*unit, profiles devices.Profiles) {
	releases := map[string]*store.Release{}
	for _, u := range units {
		if u.orphan {
			releases[c.commandTopic(u.Address)] = u.release()
			c.remove(u)
		} else {
			c.unroute(u)
			c.closeTally(u)
			u.meter = nil // its counter may now be read from another key, or in another unit
		}
	}
	c.settings.Profiles = profiles
	replaced := func(p *devices.Profile) bool { return c.profile(p.Name) != p }
	r := &c.routes
	r.profiles = slices.DeleteFunc(r.profiles, replaced)
	for _, shapes := range []*[]devices.Shape{&r.shapes, &r.unsubscribed, &r.stale} {
		*shapes = slices.DeleteFunc(*shapes, func(s devices.Shape) bool { return replaced(s.Profile) })
	}
	for _, u := range units {
		if !u.orphan {
			c.route(u)
			u.relay.Reconnected(c.uptime)
		}
	}
	c.leaveOrphans(releases, c.profiles.follow(&c.settings))
}
