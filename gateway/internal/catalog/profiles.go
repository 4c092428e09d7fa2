package catalog

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
)

// An off is owed to the topic that got the on. So the profiles in use are
// stored, and one whose command topic a new configuration changes or removes
// is retired: it lives on, under another name, for the releases that it leaves.

// retiredMark is in no configured name.
const retiredMark = "#"

// profiles is what the gateway keeps of profiles beside the configured ones.
type profiles struct {
	stored  map[devices.ProfileName]*store.Profile // as the disk has them, or is about to
	unsaved map[devices.ProfileName]*store.Profile
	retired devices.Profiles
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

// Renames gives the names under which profiles were just retired.
type Renames map[devices.ProfileName]devices.ProfileName

// Configure takes new settings. It stores their profiles, and retires those that they displace.
func (c *Catalog) Configure(settings Settings) Renames {
	c.settings = settings
	p, retired := &c.profiles, Renames{}
	for _, name := range slices.Sorted(maps.Keys(p.stored)) {
		record, successor := p.stored[name], settings.Profiles[name]
		if strings.Contains(string(name), retiredMark) {
			p.revive(name, record)
			continue
		}
		if successor != nil && successor.Spec.Reaches(string(settings.Topics), record.Spec, record.Prefix) {
			continue
		}
		retired[name] = name + retiredMark + devices.ProfileName(record.Plug(devices.Address{Topic: "+"}))
		p.revive(retired[name], record)
		c.followOffs(p.retired[retired[name]], successor)
		p.set(retired[name], record)
		p.set(name, nil)
	}
	for name, profile := range settings.Profiles {
		if record := recordOf(profile, settings); !sameJSON(record, p.stored[name]) {
			p.set(name, record)
		}
	}
	return retired
}

func recordOf(profile *devices.Profile, settings Settings) *store.Profile {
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

// Forget drops a retired profile that no release needs.
func (c *Catalog) Forget(name devices.ProfileName) {
	delete(c.profiles.retired, name)
	c.profiles.set(name, nil)
}

// Profile gives the one that speaks to an address, configured or retired, or nil.
func (r *reader) Profile(a devices.Address) *devices.Profile {
	return overlaid(r.settings.Profiles, r.profiles.retired, a.Profile).For(a.Channel)
}

// CommandTopic identifies a switch. One whose profile has left the
// configuration gets a name that no topic can have.
func (r *reader) CommandTopic(a devices.Address) string {
	if profile := r.Profile(a); profile != nil {
		return profile.Plug(a.Topic)
	}
	return a.Unreachable()
}
