package gateway

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/tapwheel/tapwheel/devices"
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
		if u.profile != nil && profiles[u.Profile] == nil {
			return fmt.Errorf("profiles.%s: is gone, but device %s still needs it; move or delete that first, and let it confirm that it is off", u.Profile, u.ID)
		}
		if u.profile != profiles[u.Profile] {
			affected = append(affected, u)
		}
	}
	c.reroute(affected, profiles)
	c.settings.Policy, c.settings.Staggers, c.settings.Calendars = next.Policy, next.Staggers, next.Calendars
	for name, k := range c.circuits {
		k.Stagger = c.staggerOf(name)
	}
	c.planDay()
	return nil
}

// reroute moves units to new profiles, as a restart would.
func (c *Core) reroute(units []*unit, profiles devices.Profiles) {
	oldTopics := make([]string, len(units))
	for i, u := range units {
		if oldTopics[i] = c.commandTopic(u.Address); u.orphan {
			c.remove(u)
		} else {
			c.unroute(u)
		}
	}
	c.settings.Profiles = profiles
	replaced := func(p *devices.Profile) bool { return profiles[p.Name] != p }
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
	for i, u := range units {
		if u.orphan {
			c.loadOrphan(oldTopics[i], u.release())
		}
	}
}
