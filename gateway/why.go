package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/schedule"
)

// Explanation is why a device is as it is.
type Explanation struct {
	At     time.Time    `json:"at"`
	Status DeviceStatus `json:"status"`
	// Rules has each rule that applies. The first decides, and outranks the rest.
	Rules []Opinion `json:"rules"`
	// Schedule is null for a device that follows none.
	Schedule *ScheduleNow `json:"schedule"`
	// Bookings are the overrides that have yet to start, and Pending is the next of them.
	Bookings []Opinion `json:"bookings"`
	Pending  *Opinion  `json:"pending"`
	// Heard is when the device last gave its state, if it has since the gateway started.
	Heard time.Time `json:"heard,omitzero"`
	// Unanswered counts the commands that it has not confirmed, and Retry is when the next goes.
	Unanswered int       `json:"unanswered"`
	Retry      time.Time `json:"retry,omitzero"`
	// BrokerDown says that no command can be sent.
	BrokerDown bool `json:"broker_down"`
}

// Opinion is what one rule wants.
type Opinion = rules.Opinion

// ScheduleNow is the part of a schedule that bears on the present instant.
type ScheduleNow struct {
	Group   devices.GroupName `json:"group,omitempty"` // whose it is, unless the device's own
	Enabled bool              `json:"enabled"`
	// WaitsUntil is the first edge of a schedule that applies from then.
	WaitsUntil time.Time `json:"waits_until,omitzero"`
	// Window covers the present, if one does. Date is when it started, else today.
	Window *schedule.Window `json:"window"`
	Date   schedule.Date    `json:"date"`
	// Windows are those that start on Date.
	Windows []schedule.Window `json:"windows"`
	// Entry, of Calendar, decides which those are, if any entry does.
	Calendar schedule.CalendarName `json:"calendar,omitempty"`
	Entry    *schedule.Entry       `json:"entry,omitempty"`
}

// Explain asks the very rules that decide, if the device exists.
func (c *Core) Explain(id devices.ID) (Explanation, bool) {
	u := c.byID[id]
	if u == nil {
		return Explanation{}, false
	}
	c.look(u)
	now := c.now.Wall
	e := Explanation{At: c.shownTime(u, now), Status: c.statusOf(u), Schedule: c.scheduleNow(u), BrokerDown: !c.deviceLinkUp}
	e.Rules = c.shown(u, rules.Opinions(c.facts(u), now, u.relay.Owed()))
	if e.Bookings = c.shown(u, rules.Bookings(c.facts(u), now)); len(e.Bookings) > 0 {
		e.Pending = &e.Bookings[0]
	}
	if u.heard != 0 {
		e.Heard = c.shownTime(u, c.wallOf(u.heard))
	}
	if !u.relay.Confirmed() {
		e.Unanswered = u.relay.Attempts()
	}
	if try, ok := u.relay.NextTry(); ok && e.Unanswered > 0 {
		e.Retry = c.shownTime(u, c.wallOf(max(try, c.uptime)))
	}
	return e, true
}

// shown gives opinions with their times as the device's messages show them.
func (c *Core) shown(u *unit, opinions []Opinion) []Opinion {
	all := []Opinion{}
	for _, o := range opinions {
		all = append(all, inZone(o, c.zoneOf(c.scheduleOf(&u.Device))))
	}
	return all
}

func inZone(o Opinion, zone *time.Location) Opinion {
	for _, t := range []*time.Time{&o.Since, &o.Until} {
		if !t.IsZero() {
			*t = t.Truncate(time.Second).In(zone)
		}
	}
	return o
}

func (c *Core) scheduleNow(u *unit) *ScheduleNow {
	followed, _ := c.Followed(u.ID)
	if followed.Schedule == nil {
		return nil
	}
	timetable, following := c.timetableOf(&u.Device), followed.Following()
	s := &ScheduleNow{Group: followed.Group, Enabled: followed.Schedule.Enabled, Date: schedule.DateOf(c.now.Wall, timetable.Zone), Windows: []schedule.Window{}}
	if c.facts(u).IsQuiet(c.now.Wall) {
		s.WaitsUntil = c.shownTime(u, u.QuietUntil)
	}
	if window, started, ok := timetable.WindowAt(c.now.Wall); ok {
		s.Window, s.Date = &window, started
	}
	if entry, name, ok := following.On(s.Date); ok {
		s.Entry, s.Calendar = &entry, name
	}
	day, runs := following.RunsAs(s.Date)
	for _, window := range timetable.Windows {
		if runs && window.Days.Has(day) {
			s.Windows = append(s.Windows, window)
		}
	}
	return s
}
