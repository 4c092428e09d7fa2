package gateway

import (
	"slices"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

// MaxGroups is the most groups that may have a schedule.
const MaxGroups = 10_000

// groups holds the groups' schedules and members. A group needs neither to exist.
type groups struct {
	schedules map[devices.GroupName]*schedule.Schedule
	members   map[devices.GroupName]map[devices.ID]*unit
}

func (g *groups) join(u *unit) {
	if u.Group == "" {
		return
	}
	if g.members[u.Group] == nil {
		g.members[u.Group] = map[devices.ID]*unit{}
	}
	g.members[u.Group][u.ID] = u
}

func (g *groups) leave(u *unit) {
	if delete(g.members[u.Group], u.ID); len(g.members[u.Group]) == 0 {
		delete(g.members, u.Group)
	}
}

// scheduleOf gives a device's own schedule, else its group's, else nil.
func (c *Core) scheduleOf(device *store.Device) *schedule.Schedule {
	if device.Schedule != nil {
		return device.Schedule
	}
	return c.groups.schedules[device.Group]
}

// scheduleOf is [Core.scheduleOf] as the draft would leave it. row may be nil.
func (d *draft) scheduleOf(row *store.DeviceRow) *schedule.Schedule {
	switch {
	case row == nil:
		return nil
	case row.Schedule != nil:
		return row.Schedule
	}
	return d.groupSchedule(row.Group)
}

func (d *draft) groupSchedule(name devices.GroupName) *schedule.Schedule {
	if s, staged := d.batch.Groups[name]; staged {
		return s
	}
	return d.core.groups.schedules[name]
}

// members gives copies of the rows of a group's devices, in order of id.
func (d *draft) members(name devices.GroupName) (rows []*store.DeviceRow) {
	ids := append(sortedKeys(d.core.groups.members[name]), d.joined[name]...)
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if row := d.device(id); row != nil && row.Group == name {
			rows = append(rows, row)
		}
	}
	return rows
}

// setGroup stages a group's schedule, or its removal if that is nil. Of its
// members, only those are written whose debt or first edge must be recorded.
func (d *draft) setGroup(name devices.GroupName, s *schedule.Schedule) {
	old := d.groupSchedule(name)
	put(d, d.batch.Groups, name, s)
	d.moveUses(old, s)
	d.counts.groups += presence(s) - presence(old)
	members := d.members(name)
	d.reached += len(members)
	for _, row := range members {
		if row.Schedule != nil {
			if s == nil && d.keepCalendars(row, old) {
				d.setDevice(row.ID, row)
			}
			continue
		}
		before := *row
		row.QuietUntil = d.quietUntil(row)
		row.Owed = (before.Owed || rules.CanSwitchOn(d.facts(&before, old))) && !impliesDebt(&row.Device, s)
		if *row != before {
			put(d, d.batch.Devices, row.ID, row)
		}
	}
}

// keepCalendars writes the calendars that a device's own schedule has from a
// group into that schedule, so that losing the group does not lose its holidays.
func (d *draft) keepCalendars(row *store.DeviceRow, group *schedule.Schedule) bool {
	if row.Schedule == nil || row.Schedule.Calendars != nil || len(namedBy(group)) == 0 {
		return false
	}
	row.Schedule = new(*row.Schedule)
	row.Schedule.Calendars = group.Calendars
	d.markModified(store.ScheduleOf(row.ID))
	d.warn(WarnCalendarsKept, "warning.calendars_kept", row.ID, words.Join("list.comma", group.Calendars))
	return true
}

// presence counts a thing that may be nil.
func presence[T any](thing *T) int {
	if thing == nil {
		return 0
	}
	return 1
}

func (c *Core) applyGroups(d *draft) {
	for name, s := range d.batch.Groups {
		c.calendars.moveUses(c.groups.schedules[name], s)
		if c.groups.schedules[name] = s; s == nil {
			delete(c.groups.schedules, name)
		}
	}
}

// replanGroup covers members with schedules of their own too, since those may follow the group's calendars.
func (c *Core) replanGroup(name devices.GroupName) {
	members := c.groups.members[name]
	for _, u := range members {
		if u.Schedule == nil && !u.relay.Confirmed() {
			u.relay.Resend(c.uptime)
		}
	}
	if len(members) > sliceSize {
		c.sweepAll()
		return
	}
	for _, id := range sortedKeys(members) {
		c.look(members[id])
	}
}
