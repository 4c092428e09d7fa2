package catalog

import (
	"maps"
	"slices"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// GroupNames lists the groups that have a member or a schedule, in order.
func (c *Catalog) GroupNames() []devices.GroupName {
	names := slices.AppendSeq(slices.Collect(maps.Keys(c.groupMembers)), maps.Keys(c.groups))
	slices.Sort(names)
	return slices.Compact(names)
}

// GroupSchedules gives every group's. The caller may change the map.
func (c *Catalog) GroupSchedules() map[devices.GroupName]*schedule.Schedule {
	return maps.Clone(c.groups)
}

// Group describes a group, if it has a member or a schedule.
func (c *Catalog) Group(name devices.GroupName) (api.Group, bool) {
	s, members := c.groups[name], c.members(name)
	group := api.Group{
		Name: name, ETag: api.GroupETag(s, members), Schedule: s, Revision: c.Revision(store.ScheduleOfGroup(name)).Number,
		Followed: c.WouldFollow(s, name), Members: len(members),
	}
	for _, row := range members {
		group.Own += presence(row.Schedule)
	}
	group.Switches = c.switchesOf(name, members)
	return group, group.ETag != ""
}

// Followed gives what a device follows.
func (c *Catalog) Followed(d *store.Device) api.Followed {
	followed := c.WouldFollow(c.ScheduleOf(d), d.Group)
	if d.Schedule == nil && followed.Schedule != nil {
		followed.Group = d.Group
	}
	return followed
}

// WouldFollow fills in the defaults of a schedule, which may be nil, for a member of a group.
func (c *Catalog) WouldFollow(s *schedule.Schedule, group devices.GroupName) api.Followed {
	followed := api.Followed{Calendars: map[schedule.CalendarName]*schedule.Calendar{}}
	if s == nil {
		return followed
	}
	followed.Schedule = new(*s)
	followed.Schedule.Timezone = c.zoneOf(s).String()
	followed.Schedule.Calendars = append([]schedule.CalendarName{}, c.calendarsOf(s, group)...)
	followed.Calendars = c.calendarsNamed(followed.Schedule.Calendars)
	return followed
}

// ScheduleNow gives the part of a device's schedule that bears on the present, if it follows one.
func (c *Catalog) ScheduleNow(d *store.Device) *api.ScheduleNow {
	followed := c.Followed(d)
	if followed.Schedule == nil {
		return nil
	}
	timetable, following := c.timetable(c.ScheduleOf(d), d.Group), followed.Following()
	s := &api.ScheduleNow{Group: followed.Group, Enabled: followed.Schedule.Enabled, Date: schedule.DateOf(c.clock.Wall, timetable.Zone), Windows: []schedule.Window{}}
	if c.Facts(d, store.Memory{}).IsQuiet(c.clock.Wall) {
		s.WaitsUntil = d.QuietUntil.In(timetable.Zone)
	}
	if window, started, ok := timetable.WindowAt(c.clock.Wall); ok {
		s.Window, s.Date = &window, started
	}
	starting, named := timetable.Starting(s.Date)
	s.Windows, s.Named = append(s.Windows, starting...), named
	if entry, name, ok := following.On(s.Date); ok && !named {
		s.Entry, s.Calendar = &entry, name
	}
	if last, ended := timetable.Ended(c.clock.Wall); ended {
		s.Ended = &last
	}
	return s
}

// Calendars describes the stored calendars of some names, or with none all, in order of name.
func (c *Catalog) Calendars(names ...schedule.CalendarName) []api.Calendar {
	followers := map[schedule.CalendarName]int{}
	for _, d := range slices.Collect(c.devices.All()) { // timers may reorder them
		c.clock.GiveWay()
		if s := active(c.ScheduleOf(d)); s != nil {
			for _, name := range c.calendarsOf(s, d.Group) {
				followers[name]++
			}
		}
	}
	var all []api.Calendar
	for _, name := range c.CalendarNames() {
		if len(names) > 0 && !slices.Contains(names, name) {
			continue
		}
		dates, revision := c.calendars[name], c.Revision(store.CalendarNamed(name))
		status := api.CalendarStatus{Name: name, Revision: revision.Number, Modified: revision.Modified, ETag: api.CalendarETag(dates), Entries: len(dates.Entries()), Devices: followers[name]}
		if last, ok := dates.Last(); ok {
			status.Last = &last
		}
		all = append(all, api.Calendar{CalendarStatus: status, Dates: dates})
	}
	return all
}

// CalendarsInUse gives those that a schedule or the configuration names. One that is missing is nil.
func (c *Catalog) CalendarsInUse() map[schedule.CalendarName]*schedule.Calendar {
	inUse := map[schedule.CalendarName]*schedule.Calendar{}
	for _, name := range slices.AppendSeq(slices.Clone(c.siteCalendars()), maps.Keys(c.calendarUses)) {
		inUse[name] = c.calendars[name]
	}
	return inUse
}
