package gateway

import (
	"bytes"
	"maps"
	"strings"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
)

// An off is owed to the topic that got the on. So the profiles in use are
// stored, and one whose command topic a new configuration changes or removes
// is retired: it lives on, under another name, for the orphans that it leaves.

// retiredMark is in no configured name.
const retiredMark = "#"

// profiles is what the gateway keeps of profiles beside the configured ones.
type profiles struct {
	stored  map[devices.ProfileName]*store.Profile // as the disk has them, or is about to
	unsaved map[devices.ProfileName]*store.Profile
	retired devices.Profiles
}

func (p *profiles) set(name devices.ProfileName, record *store.Profile) {
	if p.stored[name] = record; record == nil {
		delete(p.stored, name)
	}
	if p.unsaved == nil {
		p.unsaved = map[devices.ProfileName]*store.Profile{}
	}
	p.unsaved[name] = record
}

// keep takes back what a failed commit carried.
func (p *profiles) keep(carried map[devices.ProfileName]*store.Profile) {
	for name := range carried {
		p.set(name, p.stored[name])
	}
}

// renames gives the names under which profiles were just retired.
type renames map[devices.ProfileName]devices.ProfileName

// follow stores the configured profiles, and retires those that they displace.
func (p *profiles) follow(settings *Settings) renames {
	retired := renames{}
	for _, name := range sortedKeys(p.stored) {
		record, successor := p.stored[name], settings.Profiles[name]
		if strings.Contains(string(name), retiredMark) {
			p.revive(name, record)
			continue
		}
		if successor != nil && record.CommandTopic("#") == successor.CommandTopic("#") {
			continue
		}
		retired[name] = name + retiredMark + devices.ProfileName(etagOf([]byte(record.CommandTopic("#"))))
		p.revive(retired[name], record)
		p.set(retired[name], record)
		p.set(name, nil)
	}
	for name, profile := range settings.Profiles {
		if record := recordOf(profile, settings); !bytes.Equal(encode(record), encode(p.stored[name])) {
			p.set(name, record)
		}
	}
	return retired
}

func recordOf(profile *devices.Profile, settings *Settings) *store.Profile {
	record := &store.Profile{Prefix: settings.Prefix(), Spec: profile.Spec}
	record.Spec.Samples = nil
	return record
}


// revive leaves out a profile that no longer compiles. Its orphans then raise alerts.
func (p *profiles) revive(name devices.ProfileName, record *store.Profile) {
	if p.retired[name] != nil {
		return
	}
	if compiled, err := devices.LoadProfiles(record.Prefix, map[string]devices.Spec{"retired": record.Spec}); err == nil {
		p.retired[name] = compiled["retired"]
		p.retired[name].Name = name
	}
}

// forgetRetired drops the retired profiles that no orphan needs.
func (c *Core) forgetRetired() {
	unused := maps.Clone(c.profiles.retired)
	for i := 0; i < len(c.units) && len(unused) > 0; i++ {
		delete(unused, c.units[i].Profile)
	}
	for name := range unused {
		delete(c.profiles.retired, name)
		c.profiles.set(name, nil)
	}
}

func (c *Core) profile(name devices.ProfileName) *devices.Profile {
	if profile := c.settings.Profiles[name]; profile != nil {
		return profile
	}
	return c.profiles.retired[name]
}

// leaveOrphans follows a change of profiles. Stored releases keep their topics,
// and each device that may be on leaves one behind on its own.
func (c *Core) leaveOrphans(releases map[string]*store.Release, retired renames) {
	for _, u := range c.units {
		if name, was := retired[u.Profile]; was && !u.orphan && u.relay.Owed() {
			release := &store.Release{Device: u.ID, Address: devices.Address{Profile: name, Topic: u.Topic}}
			topic := c.commandTopic(release.Address)
			releases[topic], c.writes.releases[topic] = release, struct{}{}
		}
	}
	for _, topic := range sortedKeys(releases) {
		if name, was := retired[releases[topic].Profile]; was {
			releases[topic].Profile, c.writes.releases[topic] = name, struct{}{}
		}
		c.loadOrphan(topic, releases[topic])
	}
	c.forgetRetired()
}

// RetiredProfiles gives the former profiles by which some switch is still owed an off.
func (g *Gateway) RetiredProfiles() (retired devices.Profiles) {
	g.View(func(c *Core) { retired = maps.Clone(c.profiles.retired) })
	return retired
}
