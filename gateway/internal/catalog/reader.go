package catalog

import (
	"maps"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// reader answers for the committed state with a batch laid over it. A catalog's
// batch is empty, so the live state and a draft are read by the same code.
type reader struct {
	*state
	Batch store.Batch
	// joined has at least the devices that each group gains.
	joined map[devices.GroupName][]devices.ID
}

func overlaid[K comparable, V any](staged, committed map[K]V, key K) V {
	if value, ok := staged[key]; ok {
		return value
	}
	return committed[key]
}

func (r *reader) groupSchedule(name devices.GroupName) *schedule.Schedule {
	return overlaid(r.Batch.Groups, r.groups, name)
}

func (r *reader) calendar(name schedule.CalendarName) *schedule.Calendar {
	return overlaid(r.Batch.Calendars, r.calendars, name)
}

// Revision has no number if none is stored.
func (r *reader) Revision(target store.Target) store.Revision {
	return overlaid(r.Batch.Revisions, r.revisions, target)
}

// Row gives a copy of a device's row as it should be stored now, or nil if there is no such device.
func (r *reader) Row(id devices.ID) *store.DeviceRow {
	if staged := r.Batch.Devices[id]; staged != nil {
		return new(*staged)
	}
	return r.peek(id)
}

// peek is Row for a caller that will not change it. A staged row is replaced, never changed, so it needs no copy.
func (r *reader) peek(id devices.ID) *store.DeviceRow {
	if row, staged := r.Batch.Devices[id]; staged {
		return row
	}
	row := r.devices.Row(id)
	if row != nil && r.committed.WaitIsOver(&row.Device) {
		row.QuietUntil = time.Time{}
	}
	return row
}

// WaitIsOver says that a device's row still holds a first edge that has come.
func (r *reader) WaitIsOver(d *store.Device) bool {
	return !d.QuietUntil.IsZero() && r.clock.Trusted() && !r.Facts(d, store.Memory{}).IsQuiet(r.clock.Wall)
}

// MemberIDs lists a group's committed members, in order.
func (r *reader) MemberIDs(name devices.GroupName) []devices.ID {
	return slices.Sorted(maps.Keys(r.groupMembers[name]))
}

// members gives copies of the rows of a group's devices, in order of id.
func (r *reader) members(name devices.GroupName) (rows []*store.DeviceRow) {
	ids := append(r.MemberIDs(name), r.joined[name]...)
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		r.clock.GiveWay()
		if row := r.Row(id); row != nil && row.Group == name {
			rows = append(rows, row)
		}
	}
	return rows
}

// ScheduleOf gives a device's own schedule, else its group's, else nil.
func (r *reader) ScheduleOf(d *store.Device) *schedule.Schedule {
	if d.Schedule != nil {
		return d.Schedule
	}
	return r.groupSchedule(d.Group)
}

// active gives a schedule if it is enabled, else nil.
func active(s *schedule.Schedule) *schedule.Schedule {
	if s == nil || !s.Enabled {
		return nil
	}
	return s
}

// calendarsOf names the calendars that a schedule follows for a member of a
// group: its own, else those of the group's schedule, else the site's.
func (r *reader) calendarsOf(s *schedule.Schedule, group devices.GroupName) []schedule.CalendarName {
	if s.Calendars != nil {
		return s.Calendars
	}
	if names := namedBy(r.groupSchedule(group)); names != nil {
		return names
	}
	return r.siteCalendars()
}

// timetable places a schedule in its zone and calendars, for a member of a group.
func (r *reader) timetable(s *schedule.Schedule, group devices.GroupName) schedule.Timetable {
	names, calendars := r.calendarsOf(s, group), r.calendars
	if len(r.Batch.Calendars) > 0 {
		calendars = r.calendarsNamed(names)
	}
	return s.Timetable(r.zoneOf(s), names, calendars)
}

func (r *reader) calendarsNamed(names []schedule.CalendarName) map[schedule.CalendarName]*schedule.Calendar {
	calendars := map[schedule.CalendarName]*schedule.Calendar{}
	for _, name := range names {
		putOrDelete(calendars, name, r.calendar(name))
	}
	return calendars
}

// zoneOf gives a schedule's zone. Names are checked when stored, and zone
// data is built in, so only a schedule that names none gets the gateway's.
func (r *reader) zoneOf(s *schedule.Schedule) *time.Location {
	if s != nil && s.Timezone != "" {
		if zone, err := schedule.LoadZone(s.Timezone); err == nil {
			return zone
		}
	}
	return r.clock.Zone
}

// Shown gives a time as a device's messages show it: in its schedule's zone, to the second. The zero time stays so.
func (r *reader) Shown(d *store.Device, t time.Time) time.Time {
	if t.IsZero() {
		return t
	}
	return t.Truncate(time.Second).In(r.zoneOf(r.ScheduleOf(d)))
}

// EdgeAfter gives a device's first change from a decision; the zero Edge if there is none.
func (r *reader) EdgeAfter(d *store.Device, f rules.Facts, current rules.Decision) api.Edge {
	at, state := rules.NextChange(f, current)
	return api.Edge{At: r.Shown(d, at), State: state}
}

// Facts gathers what the rules need to know of a device.
func (r *reader) Facts(d *store.Device, memory store.Memory) rules.Facts {
	return r.factsUnder(r.ScheduleOf(d), d, memory)
}

func (r *reader) facts(row *store.DeviceRow) rules.Facts { return r.Facts(&row.Device, row.Memory) }

func (r *reader) factsUnder(s *schedule.Schedule, d *store.Device, memory store.Memory) rules.Facts {
	f := rules.Facts{Lock: d.Lock, Memory: memory, Unscheduled: s == nil, QuietUntil: d.QuietUntil, LongestHold: r.settings.LongestHold}
	if f.Clock.Trusted = r.clock.Trusted(); !f.Clock.Trusted {
		f.Clock.GraceEnd = r.clock.GraceEnd()
	}
	if active(s) != nil {
		f.Timetable = r.timetable(s, d.Group)
		if s.Ready {
			f.Earliest, f.Warmup = r.settings.Earliest, r.warmupOf(d)
		}
	}
	return f
}

// ImpliesOwed says that any later start will assume, without a record, that a device is owed an off.
func (r *reader) ImpliesOwed(d *store.Device) bool {
	return active(r.ScheduleOf(d)) != nil && d.QuietUntil.IsZero()
}

// ETag is empty for a target that does not exist.
func (r *reader) ETag(t api.Target) api.ETag {
	switch {
	case t.Site:
		return api.SiteETag(r.siteCalendars())
	case t.Group != "":
		return api.GroupETag(r.groupSchedule(t.Group), r.members(t.Group))
	case t.Calendar != "":
		return api.CalendarETag(r.calendar(t.Calendar))
	}
	return api.DeviceETag(r.peek(t.Device))
}
