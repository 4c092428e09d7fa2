package catalog

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
)

// An off is owed to the topic that got the on. So the profiles in use are
// stored, and one whose command topic a new configuration changes or removes
// is retired: it lives on, under another name, for the releases that it leaves.

// profiles is what the gateway keeps of profiles beside the configured ones.
type profiles struct {
	stored  map[devices.ProfileName]*store.Profile // as the disk has them, or is about to
	unsaved map[devices.ProfileName]*store.Profile
	retired devices.Profiles
	// twins are names under which two configured profiles can reach one relay.
	twins devices.Aliases
	// former relates, for each configured name, the plugs of a profile that has retired editions.
	former  map[devices.ProfileName]devices.Aliases
	changed []devices.ProfileName // the keys of former, in order
}

func newProfiles(stored map[devices.ProfileName]*store.Profile) profiles {
	p := profiles{stored: map[devices.ProfileName]*store.Profile{}, retired: devices.Profiles{}}
	maps.Copy(p.stored, stored)
	return p
}

func (p *profiles) set(name devices.ProfileName, record *store.Profile) {
	putOrDelete(p.stored, name, record)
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

// Edits has the profiles that have just come or changed their topics, with any edition that was retired.
type Edits map[devices.ProfileName]*store.Retirement

func (e Edits) has(name devices.ProfileName) bool {
	_, edited := e[name]
	return edited
}

// Configure takes new settings. It stores their profiles, and retires those that they displace.
func (c *Catalog) Configure(settings Settings) Edits {
	c.settings = settings
	p, edits := &c.profiles, Edits{}
	for _, name := range slices.Sorted(maps.Keys(p.stored)) {
		if _, retired := store.ConfiguredName(name); retired {
			p.revive(name, p.stored[name])
		} else if r := store.Retire(name, p.stored[name], recordOf(settings.Profiles[name], settings)); r != nil {
			edits[name] = r
			p.revive(r.Name, r.Record)
			p.set(r.Name, r.Record)
			p.set(name, nil)
		}
	}
	for name, profile := range settings.Profiles {
		if p.stored[name] == nil && !edits.has(name) {
			edits[name] = nil
		}
		if record := recordOf(profile, settings); !sameJSON(record, p.stored[name]) {
			p.set(name, record)
		}
	}
	p.twins = settings.Profiles.Twins()
	p.relate()
	return edits
}

// relate works out the former names.
func (p *profiles) relate() {
	p.former = map[devices.ProfileName]devices.Aliases{}
	editions := map[devices.ProfileName][]devices.Edition{}
	for _, stored := range slices.Sorted(maps.Keys(p.stored)) {
		name, retired := store.ConfiguredName(stored)
		editions[name] = append(editions[name], devices.Edition(*p.stored[stored]))
		if retired {
			p.former[name] = devices.Aliases{}
		}
	}
	for name, aliases := range p.former {
		aliases.Relate(name, editions[name], true) // it may have been gone for a while
		p.former[name] = aliases
	}
	p.changed = slices.Sorted(maps.Keys(p.former))
}

// names lists all that a plug is or was called, the given name first. A chain
// of former names takes one step by each profile, as in a rename and then an edit.
func (p *profiles) names(topic string) (names []string) {
	var follow func(name string, by []devices.ProfileName)
	follow = func(name string, by []devices.ProfileName) {
		for _, twin := range append([]string{name}, p.twins.Of(name)...) {
			if slices.Contains(names, twin) {
				continue
			}
			names = append(names, twin)
			for i, profile := range by {
				for _, former := range p.former[profile].Of(twin) {
					follow(former, slices.Concat(by[:i], by[i+1:]))
				}
			}
		}
	}
	follow(topic, p.changed)
	return names
}

// share says that two of a plug's names stand for it among devices of some profiles. An edit
// of a profile says nothing of the devices of others, which may have both topics for two relays.
func (p *profiles) share(topic, other string, among ...devices.ProfileName) bool {
	return topic == other || devices.IsUnreachable(other) || slices.Contains(p.twins.Of(topic), other) ||
		slices.ContainsFunc(among, func(name devices.ProfileName) bool { return slices.Contains(p.changed, name) })
}

func recordOf(profile *devices.Profile, settings Settings) *store.Profile {
	if profile == nil {
		return nil
	}
	record := &store.Profile{Prefix: string(settings.Topics), Spec: profile.Spec}
	record.Spec.Samples = nil
	return record
}

// revive leaves out a profile that no longer compiles. Its releases then raise alerts.
func (p *profiles) revive(name devices.ProfileName, record *store.Profile) {
	if p.retired[name] != nil {
		return
	}
	if compiled, err := devices.Compile(name, record.Prefix, record.Spec); err == nil {
		p.retired[name] = compiled
	}
}

func sameJSON(a, b *store.Profile) bool {
	first, _ := json.Marshal(a) // a profile always marshals
	second, _ := json.Marshal(b)
	return bytes.Equal(first, second)
}

// Retired gives the former profiles that are still kept. The caller may change the map.
func (c *Catalog) Retired() devices.Profiles { return maps.Clone(c.profiles.retired) }

// Forget drops retired profiles that no release needs, unless a plug that is kept off may be known by them.
func (c *Catalog) Forget(unused devices.Profiles) {
	if len(unused) == 0 {
		return
	}
	needed := map[devices.ProfileName]bool{}
	for d := range c.devices.All() {
		if c.Profile(d.Address) == nil {
			return // its plug may have gone by any of them since
		}
		needed[d.Profile] = needed[d.Profile] || c.keptOff(c.devices.Row(d.ID))
	}
	for name, aliases := range c.profiles.former {
		for topic := range c.vacated {
			needed[name] = needed[name] || aliases.Of(topic) != nil
		}
	}
	for stored := range unused {
		if name, _ := store.ConfiguredName(stored); !needed[name] {
			delete(c.profiles.retired, stored)
			c.profiles.set(stored, nil)
		}
	}
	c.profiles.relate()
}

// Profile gives the one that speaks to an address, configured or retired, or nil.
func (r *reader) Profile(a devices.Address) *devices.Profile {
	return overlaid(r.settings.Profiles, r.profiles.retired, a.Profile).For(a.Channel)
}

// CommandTopic identifies a switch, whichever profile or channel reaches it. One
// whose profile has left the configuration gets a name that no topic can have.
func (r *reader) CommandTopic(a devices.Address) string {
	if profile := r.Profile(a); profile != nil {
		return r.Plug(profile, a.Topic)
	}
	return a.Unreachable()
}

// Plug is CommandTopic for a profile that is at hand.
func (r *reader) Plug(profile *devices.Profile, topic string) string {
	return store.UsualName(r.profiles.twins, profile.Name, profile.Channel, profile.Plug(topic))
}

// Returns says that a device whose profile is gone reaches its plug again by a new address.
func (r *reader) Returns(from, to devices.Address) bool {
	return r.Profile(from) == nil && slices.Contains(r.profiles.names(from.Unreachable()), r.CommandTopic(to))
}
