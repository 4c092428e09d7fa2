package gateway

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// Glance is enough of a device to find and count it. Unlike a status, it takes no look ahead.
type Glance struct {
	Device devices.ID
	Name   string
	Group  devices.GroupName
	Wanted devices.State
	Reason devices.Reason
	// Reported and Confirmed are as in a status.
	Reported  devices.State
	Confirmed bool
	// OwnSchedule says that its group's schedule does not apply to it.
	OwnSchedule bool
	// Troubled says that it has an alert, is offline, or has left a command unanswered.
	Troubled bool
}

// Glances gives every device, in no order.
func (g *Gateway) Glances() []Glance {
	return describeEach(g, g.deviceIDs(), (*Core).glance)
}

func (c *Core) glance(u *unit) Glance {
	unanswered := u.relay.Wanted() != devices.None && !u.relay.Confirmed() && u.relay.Attempts() > 1
	return Glance{
		Device: u.ID, Name: u.Name, Group: u.Group, Wanted: u.relay.Wanted(), Reason: u.reason, OwnSchedule: u.Schedule != nil,
		Reported: u.relay.Reported(), Confirmed: c.isConfirmed(u),
		Troubled: u.alerts != 0 || unanswered || u.relay.Presence() == devices.Offline,
	}
}

// BriefStatus is [Core.Status] with at most the given number of alerts, and at least one if any stands.
func (c *Core) BriefStatus(alerts int) Status { return c.status(max(1, alerts)) }

// LocalTime is the present, in the gateway's zone.
func (c *Core) LocalTime() time.Time { return c.now.Wall.In(c.settings.Zone) }

// Profiles gives the kinds of device. The caller must not change them.
func (c *Core) Profiles() devices.Profiles { return c.settings.Profiles }

// GroupNames lists the groups that have a member or a schedule, in order.
func (c *Core) GroupNames() []devices.GroupName {
	names := slices.Concat(sortedKeys(c.groups.members), sortedKeys(c.groups.schedules))
	slices.Sort(names)
	return slices.Compact(names)
}

// Days gives what one device did on two dates and on each between them, up to now.
func (g *Gateway) Days(id devices.ID, from, to schedule.Date) ([]DateUse, error) {
	rows, err := g.usage(store.UsageQuery{From: from, To: to, Device: id})
	if err != nil {
		return nil, err
	}
	days := make([]DateUse, max(0, to-from+1))
	for _, usage := range rows {
		days[usage.Date-from].add(useOf(usage))
	}
	g.View(func(c *Core) {
		for i := range days {
			date := from + schedule.Date(i)
			days[i].Date = date
			days[i].fill(c.Period(date, date).Elapsed)
		}
	})
	return days, nil
}
