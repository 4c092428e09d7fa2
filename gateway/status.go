package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// Site describes the gateway, with at most so many alerts.
func (c *Core) Site(maxAlerts int) api.Site {
	site := api.Site{Now: c.clock.Wall.In(c.settings.Zone), Names: map[devices.ID]string{}, Profiles: c.settings.Profiles}
	site.Status = api.Status{
		ID: c.settings.ID, Online: c.publisher.up, Version: c.settings.Version, Timezone: c.settings.Zone.String(), Devices: len(c.units.byID),
		ClockTrusted: c.clock.Trusted(), Alerts: c.alerts.List(max(1, maxAlerts)), AlertCounts: c.alerts.Counts(),
	}
	for _, alert := range site.Alerts {
		if u := c.units.byID[alert.Device]; u != nil {
			site.Names[u.ID] = u.Name
		}
	}
	return site
}

// DeviceStatus describes one device, if it exists.
func (c *Core) DeviceStatus(id devices.ID) (api.DeviceStatus, bool) {
	u := c.units.byID[id]
	if u == nil {
		return api.DeviceStatus{}, false
	}
	return c.statusOf(u), true
}

func (c *Core) statusOf(u *unit) api.DeviceStatus {
	if u.reason() == "" {
		c.update(u) // the start's sweep has yet to reach it
	}
	u.restamp(c, false)
	revision := c.catalog.Revision(store.ScheduleOf(u.ID))
	status := api.DeviceStatus{
		Device:    u.ID,
		Wanted:    u.relay.Wanted(),
		Reason:    u.reason(),
		Reported:  u.relay.Reported(),
		Confirmed: c.deviceLinkUp && u.relay.Confirmed(),
		Revision:  revision.Number,
		Modified:  revision.Modified,
		ETag:      api.DeviceETag(u.row()),
		At:        c.catalog.Shown(&u.Device, time.Unix(int64(u.stamp.at), 0)),
		Name:      unlessEmpty(u.Name),
		Group:     unlessEmpty(u.Group),
		Circuit:   unlessEmpty(u.Circuit),
		Profile:   u.Profile,
	}
	f := c.catalog.Facts(&u.Device, u.memory)
	next := c.catalog.EdgeAfter(&u.Device, f, rules.Decide(f, c.clock.Wall, false))
	if !next.At.IsZero() {
		status.Next = &next
	}
	if ends, protected := u.upkeep.Ends(c.clock.Uptime); protected {
		status.Backstop = new(c.catalog.Shown(&u.Device, c.clock.WallOf(ends).Round(time.Second)))
	} else if u.profile != nil {
		status.Unprotected = unlessEmpty(u.upkeep.Unprotected(c.chores.facts(u, next.At)))
	}
	at, starts := u.startsAt(c.clock.Uptime)
	if u.heater.Waits() {
		at, starts = c.heating.Starts(u.heater)
	}
	if starts && (status.Next == nil || c.clock.WallOf(at).Before(next.At)) { // no start is promised after its end
		status.Starts = new(c.catalog.Shown(&u.Device, c.clock.WallOf(at)))
	}
	if u.Lock != nil {
		status.Note = unlessEmpty(u.Lock.Note)
	} else if u.memory.Fault != nil {
		status.Note = &u.memory.Fault.Cause
	}
	if u.meter != nil {
		status.Readings = u.meter.Latest
	}
	if presence := u.relay.Presence(); presence != devices.Unannounced {
		status.Online = new(presence == devices.Online)
	}
	return status
}

func unlessEmpty[T ~string](text T) *T {
	if text == "" {
		return nil
	}
	return &text
}

func (u *unit) summary(linkUp bool) api.Summary {
	unanswered := u.relay.Wanted() != devices.None && !u.relay.Confirmed() && u.relay.Attempts() > 1
	return api.Summary{
		Device: u.ID, Name: u.Name, Group: u.Group, Wanted: u.relay.Wanted(), Reason: u.reason(), OwnSchedule: u.Schedule != nil,
		Reported: u.relay.Reported(), Confirmed: linkUp && u.relay.Confirmed(),
		Troubled: u.alerts != 0 || unanswered || u.relay.Presence() == devices.Offline,
	}
}

// Device describes one device in full, if it exists.
func (c *Core) Device(id devices.ID) (api.Device, bool) {
	u := c.units.byID[id]
	if u == nil {
		return api.Device{}, false
	}
	d := api.Device{Why: c.explain(u), Device: u.Device, Followed: c.catalog.Followed(&u.Device), Alerts: c.alerts.Of(id)}
	d.Revision, d.Held = d.Why.Status.Revision, rules.Outranking(c.catalog.Facts(&u.Device, u.memory), c.clock.Wall)
	if s := c.catalog.ScheduleOf(&u.Device); s != nil && s.Enabled {
		d.Warnings = c.settings.ScheduleWarnings(s, c.clock.Wall)
	}
	return d, true
}

// Group describes one group, if it has a member or a schedule.
func (c *Core) Group(name devices.GroupName) (api.Group, bool) { return c.catalog.Group(name) }

// Calendars describes the calendars of some names, or with none all, in order of name.
func (c *Core) Calendars(names ...schedule.CalendarName) []api.Calendar {
	return c.catalog.Calendars(names...)
}

// explain asks the very rules that decide.
func (c *Core) explain(u *unit) api.Explanation {
	c.update(u)
	now := c.clock.Wall
	e := api.Explanation{At: c.catalog.Shown(&u.Device, now), Status: c.statusOf(u), Schedule: c.catalog.ScheduleNow(&u.Device), BrokerDown: !c.deviceLinkUp}
	e.PowerCheck = u.powerCheck()
	e.Rules = inZone(e.At.Location(), withHeating(c.heating, u.heater, rules.Opinions(c.catalog.Facts(&u.Device, u.memory), now, u.relay.Owed())))
	e.Bookings = inZone(e.At.Location(), rules.Bookings(c.catalog.Facts(&u.Device, u.memory), now))
	if len(e.Bookings) > 0 {
		e.Pending = &e.Bookings[0]
	}
	if u.heard != 0 {
		e.Heard = c.catalog.Shown(&u.Device, c.clock.WallOf(u.heard))
	}
	if !u.relay.Confirmed() {
		e.Unanswered = u.relay.Attempts()
	}
	if try, ok := u.relay.NextTry(); ok && e.Unanswered > 0 {
		e.Retry = c.catalog.Shown(&u.Device, c.clock.WallOf(max(try, c.clock.Uptime)))
	}
	return e
}

func inZone(zone *time.Location, opinions []api.Opinion) []api.Opinion {
	shown := []api.Opinion{}
	for _, o := range opinions {
		shown = append(shown, o.In(zone))
	}
	return shown
}
