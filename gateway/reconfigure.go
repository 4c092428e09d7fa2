package gateway

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/internal/catalog"
	"github.com/tapwheel/tapwheel/store"
)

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
	retired, twins := c.catalog.Retired(), profiles.Twins()
	plug := func(u *unit) string {
		return store.UsualName(twins, u.Profile, u.Channel, profiles.For(u.Address).Plug(u.Topic))
	}
	for _, u := range c.units.all {
		if retired[u.Profile] != nil {
			continue
		}
		if u.profile != nil && profiles.For(u.Address) == nil && !u.released {
			return fmt.Errorf("profiles.%s: is gone, but device %s still needs it; move or delete that first", u.Profile, u.ID)
		}
		if u.profile != profiles.For(u.Address) || u.profile != nil && plug(u) != c.catalog.CommandTopic(u.Address) {
			affected = append(affected, u)
		}
	}
	displaced, err := c.units.checkTopics(c.catalog, affected, profiles, retired, plug)
	if err != nil {
		return err
	}
	c.settings.Policy, c.settings.Staggers, c.settings.Calendars = next.Policy, next.Staggers, next.Calendars
	c.settings.Backstop = next.Backstop
	c.settings.MaxWatts, c.settings.Earliest = next.MaxWatts, next.Earliest
	c.heating.Limit(next.MaxWatts)
	c.reroute(append(affected, displaced...), profiles)
	c.circuits.restagger(c.units.all)
	watchSettings(c.alerts, c.backlog, &next)
	c.planDay()
	return nil
}

// checkTopics refuses profiles that would bring two devices to one command
// topic, where only one could be switched. It gives the releases whose topics
// the affected devices take.
func (t *units) checkTopics(known *catalog.Catalog, affected []*unit, profiles, retired devices.Profiles, plug func(*unit) string) (displaced []*unit, err error) {
	taken := map[string]*unit{}
	for _, u := range affected {
		if u.released || profiles.For(u.Address) == nil {
			continue
		}
		topic := plug(u)
		other := taken[topic]
		if holder := t.byTopic.at(topic); other == nil && holder != nil && (retired[holder.Profile] != nil || holder.profile != nil && holder.profile == profiles.For(holder.Address) && plug(holder) == topic) {
			other = holder
		}
		switch taken[topic] = u; {
		case other == nil:
		case other.released:
			displaced = append(displaced, other)
		case known.CommandTopic(other.Address) != known.CommandTopic(u.Address):
			return nil, fmt.Errorf("profiles.%s: would give devices %s and %s one command topic, %s; move or delete one of them first", u.Profile, other.ID, u.ID, topic)
		}
	}
	return displaced, nil
}

// reroute moves units to new profiles, as a restart would.
func (c *Core) reroute(units []*unit, profiles devices.Profiles) {
	releases := map[string]*store.Release{}
	for _, u := range units {
		if u.released {
			releases[c.catalog.CommandTopic(u.Address)] = u.release()
			c.remove(u)
		} else {
			c.unroute(u)
			c.journal.Close(u.subject(c.deviceLinkUp))
			u.upkeep, u.health = nil, nil
			u.meter = nil // its counter may now be read from another key, or in another unit
		}
	}
	c.settings.Profiles = profiles
	edits := c.catalog.Configure(c.settings.forCatalog())
	replaced := func(p *devices.Profile) bool {
		return c.catalog.Profile(devices.Address{Profile: p.Name, Channel: p.Channel}) != p
	}
	r := &c.routes
	r.profiles = slices.DeleteFunc(r.profiles, replaced)
	for _, shapes := range []*[]devices.Shape{&r.shapes, &r.unsubscribed, &r.stale} {
		*shapes = slices.DeleteFunc(*shapes, func(s devices.Shape) bool { return replaced(s.Profile) })
	}
	for _, u := range units {
		if !u.released {
			c.route(u)
			u.relay.Reconnected(c.clock.Uptime)
		}
	}
	c.followProfiles(releases, edits)
}
