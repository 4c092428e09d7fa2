package api

import (
	"cmp"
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
	Memories map[devices.ID]store.Memory // of the devices that have any
}

// DeviceETag gives the etag that one of the devices had at that instant.
func (r Records) DeviceETag(device store.Device) ETag {
	return DeviceETag(&store.DeviceRow{Device: device, Memory: r.Memories[device.ID]})
}

// GroupETags gives the etags that the groups had at that instant.
func (r Records) GroupETags() map[devices.GroupName]ETag {
	members := map[devices.GroupName][]*store.DeviceRow{}
	for name := range r.Groups {
		members[name] = nil
	}
	for _, device := range r.Devices {
		if device.Group != "" {
			members[device.Group] = append(members[device.Group], &store.DeviceRow{Device: device, Memory: r.Memories[device.ID]})
		}
	}
	etags := map[devices.GroupName]ETag{}
	for name, rows := range members {
		slices.SortFunc(rows, func(a, b *store.DeviceRow) int { return cmp.Compare(a.ID, b.ID) })
		etags[name] = GroupETag(r.Groups[name], rows)
	}
	return etags
}

// Device is all that is known about one device, as of one instant.
type Device struct {
	store.Device
	Revision *int64 // of its own schedule
	Why      Explanation
	Followed Followed
	// Held is the spans, from now on, in which a rule outranks its schedule.
	Held   []Opinion
	Alerts []Alert
	// Warnings are those about the schedule that it follows.
	Warnings []Warning
}

// Group is one group, as of one instant.
type Group struct {
	Name     devices.GroupName
	ETag     ETag
	Schedule *schedule.Schedule // nil if it has none
	Revision *int64
	Followed Followed
	// Members counts its devices, and Own those of them that have a schedule of their own.
	Members, Own int
	// Switches are the overrides and bookings made for it, each with how many members still have it.
	Switches []Replaced
}

// Followed is the schedule that a device follows, with nothing left to defaults.
type Followed struct {
	Schedule  *schedule.Schedule                           `json:"schedule"`        // nil if there is none
	Group     devices.GroupName                            `json:"group,omitempty"` // whose it is, unless the device's own
	Calendars map[schedule.CalendarName]*schedule.Calendar `json:"calendars"`
}

// Following needs a Schedule.
func (f Followed) Following() *schedule.Following {
	return &schedule.Following{Names: f.Schedule.Calendars, Calendars: f.Calendars, WorkdayAs: f.Schedule.WorkdayAs}
}

// Timetable needs a Schedule.
func (f Followed) Timetable() (schedule.Timetable, error) {
	zone, err := time.LoadLocation(f.Schedule.Timezone) // it is "Local" on a box whose zone has no name
	return f.Schedule.Timetable(zone, f.Schedule.Calendars, f.Calendars), err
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

// Calendar is one calendar, as of one instant.
type Calendar struct {
	CalendarStatus
	Dates *schedule.Calendar
}
