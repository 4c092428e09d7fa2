package gateway

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// Records is what requests have said about every device and group.
type Records struct {
	Devices  []store.Device // in order of id
	Groups   map[devices.GroupName]*schedule.Schedule
	Profiles devices.Profiles

	memories map[devices.ID]store.Memory // of the devices that have any
}

// DeviceETag gives the etag that one of the devices had at that instant.
func (r Records) DeviceETag(device store.Device) ETag {
	return deviceETag(&store.DeviceRow{Device: device, Memory: r.memories[device.ID]})
}

// GroupETags gives the etags that the groups had at that instant.
func (r Records) GroupETags() map[devices.GroupName]ETag {
	members := map[devices.GroupName][]*store.DeviceRow{}
	for name := range r.Groups {
		members[name] = nil
	}
	for _, device := range r.Devices {
		if device.Group != "" {
			members[device.Group] = append(members[device.Group], &store.DeviceRow{Device: device, Memory: r.memories[device.ID]})
		}
	}
	etags := map[devices.GroupName]ETag{}
	for name, rows := range members {
		slices.SortFunc(rows, func(a, b *store.DeviceRow) int { return cmp.Compare(a.ID, b.ID) })
		etags[name] = groupETag(r.Groups[name], rows)
	}
	return etags
}

// Records gives them as of one instant. The caller must not change the schedules.
func (g *Gateway) Records() (records Records) {
	g.View(func(c *Core) { records = c.Records() })
	slices.SortFunc(records.Devices, func(a, b store.Device) int { return cmp.Compare(a.ID, b.ID) })
	return records
}

// Records is [Gateway.Records], with the devices in no order.
func (c *Core) Records() Records {
	records := Records{Devices: make([]store.Device, 0, len(c.byID)), Groups: maps.Clone(c.groups.schedules), Profiles: c.settings.Profiles}
	records.memories = map[devices.ID]store.Memory{}
	for _, u := range c.units {
		if !u.orphan {
			records.Devices = append(records.Devices, u.Device)
			if u.memory != (store.Memory{}) {
				records.memories[u.ID] = u.memory
			}
		}
	}
	return records
}

// DeviceRecord is what is stored about a device.
type DeviceRecord struct {
	store.Device
	Revision *int64 // of its own schedule
	ETag     ETag
}

// Record returns what is stored about a device, if it exists.
func (c *Core) Record(id devices.ID) (DeviceRecord, bool) {
	u := c.byID[id]
	if u == nil {
		return DeviceRecord{}, false
	}
	return DeviceRecord{u.Device, c.revisions[store.ScheduleOf(id)].Number, u.etag()}, true
}

// GroupSchedule gives the request that would set a group's schedule as it is, if it has one.
func (c *Core) GroupSchedule(name devices.GroupName) (SetSchedule, bool) {
	s := c.groups.schedules[name]
	if s == nil {
		return SetSchedule{}, false
	}
	return SetSchedule{Group: name, Revision: c.revisions[store.ScheduleOfGroup(name)].Number, Schedule: *s}, true
}

// Followed is the schedule that a device follows, with nothing left to defaults.
type Followed struct {
	Schedule  *schedule.Schedule                           `json:"schedule"`        // nil if there is none
	Group     devices.GroupName                            `json:"group,omitempty"` // whose it is, unless the device's own
	Calendars map[schedule.CalendarName]*schedule.Calendar `json:"calendars"`
}

// Followed gives what a device follows, if the device exists.
func (c *Core) Followed(id devices.ID) (Followed, bool) {
	u := c.byID[id]
	if u == nil {
		return Followed{}, false
	}
	followed := c.WouldFollow(c.scheduleOf(&u.Device), u.Group)
	if u.Schedule == nil && followed.Schedule != nil {
		followed.Group = u.Group
	}
	return followed, true
}

// WouldFollow fills in the defaults of a schedule, which may be nil, for a member of a group.
func (c *Core) WouldFollow(s *schedule.Schedule, group devices.GroupName) Followed {
	followed := Followed{Calendars: map[schedule.CalendarName]*schedule.Calendar{}}
	if s == nil {
		return followed
	}
	followed.Schedule = new(*s)
	followed.Schedule.Timezone = c.zoneOf(s).String()
	followed.Schedule.Calendars = append([]schedule.CalendarName{}, c.calendarsOf(s, c.groups.schedules[group])...)
	for _, name := range followed.Schedule.Calendars {
		if calendar := c.calendars.byName[name]; calendar != nil {
			followed.Calendars[name] = calendar
		}
	}
	return followed
}

// Following needs a Schedule.
func (f Followed) Following() *schedule.Following {
	return &schedule.Following{Names: f.Schedule.Calendars, Calendars: f.Calendars, WorkdayAs: f.Schedule.WorkdayAs}
}

// Timetable needs a Schedule.
func (f Followed) Timetable() (schedule.Timetable, error) {
	zone, err := time.LoadLocation(f.Schedule.Timezone) // it is "Local" on a box whose zone has no name
	return schedule.Timetable{Windows: f.Schedule.Windows, Zone: zone, Exceptions: f.Following()}, err
}

// CalendarStatus describes a stored calendar.
type CalendarStatus struct {
	Name     schedule.CalendarName `json:"name"`
	Revision *int64                `json:"revision"`
	Modified bool                  `json:"modified"`
	ETag     ETag                  `json:"etag"`
	Entries  int                   `json:"entries"`
	Last     *schedule.Date        `json:"last"`
	// Devices counts those whose enabled schedule follows it.
	Devices int `json:"devices"`
}

// Calendars describes every stored calendar, in order of name.
func (c *Core) Calendars() []CalendarStatus {
	followers := map[schedule.CalendarName]int{}
	for _, u := range c.units {
		if s := active(c.scheduleOf(&u.Device)); s != nil {
			for _, name := range c.calendarsOf(s, c.groups.schedules[u.Group]) {
				followers[name]++
			}
		}
	}
	all := []CalendarStatus{}
	for _, name := range sortedKeys(c.calendars.byName) {
		calendar, revision := c.calendars.byName[name], c.revisions[store.CalendarNamed(name)]
		status := CalendarStatus{Name: name, Revision: revision.Number, Modified: revision.Modified, ETag: calendarETag(calendar), Entries: len(calendar.Entries()), Devices: followers[name]}
		if last, ok := calendar.Last(); ok {
			status.Last = &last
		}
		all = append(all, status)
	}
	return all
}

// Calendar gives a stored calendar.
func (c *Core) Calendar(name schedule.CalendarName) (*schedule.Calendar, bool) {
	calendar := c.calendars.byName[name]
	return calendar, calendar != nil
}
