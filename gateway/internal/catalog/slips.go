package catalog

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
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
	warnings []api.Warning
	zoned    bool // the zone has been warned of
	// groups has those that it names, with the first item that does.
	groups map[devices.GroupName]int
}

// first cuts the list, but for an import, whose reply never crosses a broker.
func (s *slips) first(verb api.Verb) []api.Warning {
	if verb == api.VerbImport {
		return s.warnings
	}
	return slices.Clip(s.warnings[:min(len(s.warnings), maxWarnings)])
}

func (d *Draft) warn(code api.WarningCode, kind words.Kind, args ...any) {
	d.slips.add(api.Warn(code, words.Say(kind, args...)), d.item)
}

func (s *slips) add(warning api.Warning, item int) {
	warning.Item = item
	s.warnings = append(s.warnings, warning)
}

func (d *Draft) noteGroup(name devices.GroupName) {
	if d.slips.groups == nil {
		d.slips.groups = map[devices.GroupName]int{}
	}
	if _, noted := d.slips.groups[name]; !noted && name != "" {
		d.slips.groups[name] = d.item
	}
}

func (d *Draft) warnOfSchedule(s api.SetSchedule) {
	d.noteGroup(s.Group)
	if d.slips.typed && s.Group == "" && d.Row(s.Device) == nil {
		d.warn(api.WarnCreated, "warning.created", s.Device)
	}
	if slices.ContainsFunc(s.Schedule.Windows, func(w schedule.Window) bool { return w.Dating().When == schedule.WhenDaysOff }) {
		var group devices.GroupName
		if row := d.Row(s.Device); row != nil {
			group = row.Group
		}
		if len(d.calendarsOf(&s.Schedule, group)) == 0 {
			d.warn(api.WarnNoDaysOff, "warning.no_days_off")
		}
	}
	zoneUnset := d.settings.ZoneUnset && !d.slips.zoned
	for _, warning := range ScheduleWarnings(&s.Schedule, zoneUnset, d.clock.Local(d.clock.Wall)) {
		d.slips.zoned = d.slips.zoned || warning.Code == api.WarnZone
		d.slips.add(warning, d.item)
	}
}

// ScheduleWarnings gives the warnings about a schedule's own content. now is in
// the gateway's zone, and zoneUnset says that the configuration names none.
func ScheduleWarnings(s *schedule.Schedule, zoneUnset bool, now time.Time) (warnings []api.Warning) {
	const noon = schedule.EndOfDay / 2
	for _, w := range s.Windows {
		if w.Off != 0 && w.Off < w.On && w.On < noon {
			warnings = append(warnings, api.Warn(api.WarnOvernight, words.Say("warning.overnight", w.On, w.Off, w.Off+noon)))
		}
	}
	own := now.Location()
	if s.Timezone != "" {
		if zone, err := schedule.LoadZone(s.Timezone); err == nil {
			own = zone
		}
	}
	if last, ended := s.Timetable(own, nil, nil).Ended(now); ended {
		warnings = append(warnings, api.Warn(api.WarnDatesPassed, words.Say("warning.dates_passed", last)))
	}
	if schedule.SkipsLeapDay(s.Windows) {
		warnings = append(warnings, api.Warn(api.WarnLeapDay, words.Say("warning.leap_day")))
	}
	if zone, _ := now.Zone(); zoneUnset && zone == "UTC" && s.Timezone == "" {
		warnings = append(warnings, api.Warn(api.WarnZone, words.Say("warning.timezone")))
	}
	return warnings
}

func (d *Draft) warnOfDevice(s api.SetDevice, before store.Device, row *store.DeviceRow, exists bool) {
	if d.slips.typed && !exists && !has(s, devices.KeyProfile) {
		d.warn(api.WarnCreated, "warning.created", row.ID)
	}
	if row.Group != before.Group {
		d.noteGroup(row.Group)
	}
	d.warnOfCircuit(&before, &row.Device)
	if has(s, devices.KeyWatts) && 0 < row.Watts && row.Watts <= leastWatts {
		d.warn(api.WarnWatts, "warning.watts", row.ID, row.Watts)
	}
	if profile := d.settings.Profiles[row.Profile]; row.Address != before.Address && !profile.UsesID() {
		start, end, _ := strings.Cut(profile.CommandTopic("#"), "#")
		if (start != "" && strings.HasPrefix(row.Topic, start)) || (end != "" && strings.HasSuffix(row.Topic, end)) {
			d.warn(api.WarnTopic, "warning.command_topic", row.Topic, profile.CommandTopic(row.Topic))
		}
	}
}

// warnOfGroups comes last, since one request may bring a group's members and its schedule in any order.
func (d *Draft) warnOfGroups() {
	named, compared := d.slips.groups, 0
	for _, name := range slices.Sorted(maps.Keys(named)) {
		d.item = named[name]
		scheduled := d.groupSchedule(name) != nil
		if d.groupMembers[name] == nil && d.groups[name] == nil && compared < maxCompared {
			compared++
			if other := d.lookalike(name); other != "" {
				d.warn(api.WarnSimilarGroup, "warning.similar_group", name, other)
				continue
			}
		}
		idle := func(id devices.ID) bool { row := d.Row(id); return row != nil && row.Schedule == nil }
		switch {
		case scheduled && len(d.groupMembers[name]) == 0 && len(d.joined[name]) == 0:
			d.warn(api.WarnNoMembers, "warning.no_members", name)
		case !scheduled && slices.ContainsFunc(d.joined[name], idle):
			d.warn(api.WarnNoSchedule, "warning.no_schedule", name)
		}
	}
}

// lookalike gives the group that a new one may be a misspelling of. Of two new
// ones it blames that with less behind it.
func (d *Draft) lookalike(name devices.GroupName) (found devices.GroupName) {
	weight := func(g devices.GroupName) []int {
		return []int{presence(d.groupSchedule(g)), len(d.joined[g]), -d.slips.groups[g]}
	}
	for _, names := range []iter.Seq[devices.GroupName]{maps.Keys(d.groupMembers), maps.Keys(d.groups), maps.Keys(d.slips.groups)} {
		for other := range names {
			if !spelling.Alike(string(name), string(other)) || (found != "" && found < other) {
				continue
			}
			if d.groupMembers[other] != nil || d.groups[other] != nil || slices.Compare(weight(other), weight(name)) > 0 {
				found = other
			}
		}
	}
	return found
}
