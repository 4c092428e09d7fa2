package gateway

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/spelling"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

const (
	// maxWarnings keeps a reply small.
	maxWarnings = 20
	// maxCompared bounds the new groups whose names are compared with every other's.
	maxCompared = 100
	// leastWatts is below any heater's power, and above any that was given in kW.
	leastWatts = 20
)

// slips collects the warnings of one request.
type slips struct {
	// typed says that a person typed its ids.
	typed    bool
	warnings []Warning
	zoned    bool // the zone has been warned of
	// groups has those that it names, with the first item that does.
	groups map[devices.GroupName]int
}

func (s *slips) first() []Warning { return slices.Clip(s.warnings[:min(len(s.warnings), maxWarnings)]) }

func (d *draft) warn(code WarningCode, kind words.Kind, args ...any) {
	if d.source != "" && len(d.slips.warnings) >= maxWarnings {
		return // only a review lists them all
	}
	warning := Warn(code, words.Say(kind, args...))
	warning.Item = d.item
	d.slips.warnings = append(d.slips.warnings, warning)
}

func (d *draft) noteGroup(name devices.GroupName) {
	if d.slips.groups == nil {
		d.slips.groups = map[devices.GroupName]int{}
	}
	if _, noted := d.slips.groups[name]; !noted && name != "" {
		d.slips.groups[name] = d.item
	}
}

func (d *draft) warnOfSchedule(s SetSchedule) {
	d.noteGroup(s.Group)
	if d.slips.typed && s.Group == "" && d.device(s.Device) == nil {
		d.warn(WarnCreated, "warning.created", s.Device)
	}
	const noon = schedule.EndOfDay / 2
	for _, w := range s.Schedule.Windows {
		if w.Off != 0 && w.Off < w.On && w.On < noon {
			d.warn(WarnOvernight, "warning.overnight", w.On, w.Off, w.Off+noon)
		}
	}
	settings := &d.core.settings
	if zone, _ := d.core.local(d.core.now.Wall).Zone(); settings.ZoneUnset && zone == "UTC" && s.Schedule.Timezone == "" && !d.slips.zoned {
		d.slips.zoned = true
		d.warn(WarnZone, "warning.timezone")
	}
}

func (d *draft) warnOfDevice(s SetDevice, before store.Device, row *store.DeviceRow, exists bool) {
	if d.slips.typed && !exists && s.Profile == nil {
		d.warn(WarnCreated, "warning.created", row.ID)
	}
	if row.Group != before.Group {
		d.noteGroup(row.Group)
	}
	if s.Watts != nil && 0 < row.Watts && row.Watts <= leastWatts {
		d.warn(WarnWatts, "warning.watts", row.ID, row.Watts)
	}
	if profile := d.core.settings.Profiles[row.Profile]; row.Address != before.Address && !profile.UsesID() {
		start, end, _ := strings.Cut(profile.CommandTopic("#"), "#")
		if (start != "" && strings.HasPrefix(row.Topic, start)) || (end != "" && strings.HasSuffix(row.Topic, end)) {
			d.warn(WarnTopic, "warning.command_topic", row.Topic, profile.CommandTopic(row.Topic))
		}
	}
}

// warnOfGroups comes last, since one request may bring a group's members and its schedule in any order.
func (d *draft) warnOfGroups() {
	named, live, compared := d.slips.groups, &d.core.groups, 0
	for _, name := range sortedKeys(named) {
		d.item = named[name]
		scheduled := d.groupSchedule(name) != nil
		if live.members[name] == nil && live.schedules[name] == nil && compared < maxCompared {
			compared++
			if other := d.lookalike(name); other != "" {
				d.warn(WarnSimilarGroup, "warning.similar_group", name, other)
				continue
			}
		}
		idle := func(id devices.ID) bool { row := d.device(id); return row != nil && row.Schedule == nil }
		switch {
		case scheduled && len(live.members[name]) == 0 && len(d.joined[name]) == 0:
			d.warn(WarnNoMembers, "warning.no_members", name)
		case !scheduled && slices.ContainsFunc(d.joined[name], idle):
			d.warn(WarnNoSchedule, "warning.no_schedule", name)
		}
	}
}

// lookalike gives the group that a new one may be a misspelling of. Of two new
// ones it blames that with less behind it.
func (d *draft) lookalike(name devices.GroupName) (found devices.GroupName) {
	live := &d.core.groups
	weight := func(g devices.GroupName) []int {
		return []int{presence(d.groupSchedule(g)), len(d.joined[g]), -d.slips.groups[g]}
	}
	for _, names := range []iter.Seq[devices.GroupName]{maps.Keys(live.members), maps.Keys(live.schedules), maps.Keys(d.slips.groups)} {
		for other := range names {
			if !spelling.Alike(string(name), string(other)) || (found != "" && found < other) {
				continue
			}
			if live.members[other] != nil || live.schedules[other] != nil || slices.Compare(weight(other), weight(name)) > 0 {
				found = other
			}
		}
	}
	return found
}
