package console

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
)

// plan is what bars are drawn from. Neither part changes, so it is read outside
// the gateway's lock. Its zone is that of why.At.
type plan struct {
	why      api.Explanation
	followed api.Followed
}

// day is one date's bar.
type day struct {
	Date schedule.Date `json:"date"`
	// On is when the schedule has it on.
	On []span `json:"on"`
	// Held is when another rule decides, the lowest in rank first.
	Held []held `json:"held"`
	// Entry is the calendar's word on the date, if it has one.
	Entry *schedule.Entry `json:"entry"`
}

// span is readings of the wall clock, in seconds from 00:00.
type span struct {
	From int `json:"from"`
	To   int `json:"to"`
}

type held struct {
	span
	State devices.State `json:"state"`
}

func planOf(d api.Device) plan { return plan{d.Why, d.Followed} }

// planFor is the plan of a schedule alone, for a member of a group.
func planFor(g *gateway.Gateway, s *schedule.Schedule, group devices.GroupName) plan {
	p := plan{followed: g.WouldFollow(s, group)}
	p.why.At = g.Now()
	if zone, err := schedule.LoadZone(s.Timezone); err == nil {
		p.why.At = p.why.At.In(zone)
	}
	return p
}

// days draws count dates, of which the first is ahead days after today.
func (p plan) days(ahead, count int) []day {
	zone := p.why.At.Location()
	days := make([]day, count)
	for i := range days {
		date := schedule.DateOf(p.why.At, zone) + schedule.Date(ahead+i)
		whole := interval{date.At(0, zone), (date + 1).At(0, zone)}
		days[i] = day{Date: date, On: []span{}, Held: p.heldIn(whole)}
		if s := p.followed.Schedule; s != nil && s.Enabled {
			following := p.followed.Following()
			days[i].On = whole.spansOf(schedule.Timetable{Windows: s.Windows, Zone: zone, Exceptions: following})
			if entry, _, ok := following.On(date); ok {
				days[i].Entry = &entry
			}
		}
	}
	return days
}

func (p plan) heldIn(whole interval) []held {
	all := []held{}
	add := func(o api.Opinion) {
		if o.Since.IsZero() {
			o.Since = p.why.At
		}
		if part, ok := whole.clip(o.Since, o.Until); ok {
			all = append(all, held{part, o.State})
		}
	}
	if s := p.why.Schedule; s != nil && !s.WaitsUntil.IsZero() {
		add(api.Opinion{Until: s.WaitsUntil})
	}
	for _, o := range p.layers() {
		add(o)
	}
	return all
}

// layers gives what outranks the schedule, each to be drawn over those before it.
// Only a lock, a fault or a press off hides a booking.
func (p plan) layers() []api.Opinion {
	var under, over []api.Opinion
	for _, o := range slices.Backward(p.why.Rules) {
		switch {
		case o.Reason == devices.ReasonSchedule, o.Reason == devices.ReasonRelease, o.Reason == devices.ReasonNone:
		case o.Reason == devices.ReasonLock, o.Reason == devices.ReasonFault, o.Reason == devices.ReasonButton && o.State == devices.Off:
			over = append(over, o)
		default:
			under = append(under, o)
		}
	}
	for _, booking := range p.why.Bookings {
		for i, o := range under {
			ends := o.State == devices.On && (o.Reason == devices.ReasonOverride || booking.State == devices.Off)
			if ends && (o.Until.IsZero() || booking.Since.Before(o.Until)) {
				under[i].Until = booking.Since
			}
		}
		under = append(under, booking)
	}
	return append(under, over...)
}

// interval is one date, from its first instant up to the next date's.
type interval struct{ start, end time.Time }

func (d interval) spansOf(timetable schedule.Timetable) []span {
	spans := []span{}
	for at := d.start; !at.IsZero() && at.Before(d.end); {
		on, until := timetable.At(at)
		if part, ok := d.clip(at, until); on && ok {
			spans = append(spans, part)
		}
		at = until
	}
	return spans
}

// clip gives the part of [from, to) that is on the date. A zero to means for ever.
func (d interval) clip(from, to time.Time) (span, bool) {
	if !from.Before(d.end) || (!to.IsZero() && !to.After(d.start)) {
		return span{}, false
	}
	part := span{0, int(schedule.EndOfDay)}
	if from.After(d.start) {
		part.From = d.reading(from)
	}
	if !to.IsZero() && to.Before(d.end) {
		part.To = max(part.From, d.reading(to)) // the clocks may go back in between
	}
	return part, true
}

func (d interval) reading(t time.Time) int {
	hour, minute, second := t.In(d.start.Location()).Clock()
	return hour*3600 + minute*60 + second
}
