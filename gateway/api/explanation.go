package api

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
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
	// PowerCheck is empty unless off is wanted, the device says off, and it has a meter.
	PowerCheck PowerCheck `json:"power_check,omitempty"`
}

// PowerCheck is what a meter says of an off.
type PowerCheck string

// The results of the check.
const (
	PowerAwaited PowerCheck = "awaited" // a lock has asked for a fresh reading
	PowerUnread  PowerCheck = "unread"  // there is no current reading
	PowerFlows   PowerCheck = "flows"
	PowerStopped PowerCheck = "stopped"
)

// Opinion is what one rule wants.
type Opinion struct {
	Reason devices.Reason    `json:"reason"`
	State  devices.State     `json:"state"`
	Since  time.Time         `json:"since,omitzero"`
	Until  time.Time         `json:"until,omitzero"`
	Note   string            `json:"note,omitempty"`   // of a lock; a fault's cause
	Source store.Source      `json:"source,omitempty"` // of a lock or an override
	By     string            `json:"by,omitempty"`     // the person who made one, if known
	Group  devices.GroupName `json:"group,omitempty"`  // that made an override
	Basis  *WarmupBasis      `json:"basis,omitempty"`  // of a warm-up
	Wait   *Wait             `json:"wait,omitempty"`   // for a circuit's budget
}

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
	// Named says that they name Date, so that no others start and no calendar applies.
	Named bool `json:"named,omitempty"`
	// Ended is the last date of a schedule whose dates have all passed.
	Ended *schedule.Date `json:"ended,omitempty"`
	// Entry, of Calendar, decides which those are, if any entry does.
	Calendar schedule.CalendarName `json:"calendar,omitempty"`
	Entry    *schedule.Entry       `json:"entry,omitempty"`
}

// In gives a copy whose times are to the second, in a zone.
func (o Opinion) In(zone *time.Location) Opinion {
	for _, t := range []*time.Time{&o.Since, &o.Until} {
		if !t.IsZero() {
			*t = t.Truncate(time.Second).In(zone)
		}
	}
	return o
}

// OpinionOf shows an override.
func OpinionOf(o store.Override) Opinion {
	return Opinion{Reason: devices.ReasonOverride, State: o.State, Since: o.From, Until: o.Until, Source: o.Source, By: o.By, Group: o.Group}
}
