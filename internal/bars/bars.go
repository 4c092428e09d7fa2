// Package bars works out the bar of a date, which the console and `tapwheel preview` draw.
package bars

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
)

// Plan is what bars are drawn from. No part changes, so it is read outside
// the gateway's lock. Its zone is that of why.At.
type Plan struct {
	why      api.Explanation
	followed api.Followed
	held     []api.Opinion
}

// Day is one date's bar.
type Day struct {
	Date schedule.Date `json:"date"`
	// On is when the schedule has it on.
	On []Span `json:"on"`
	// Held is when another rule decides.
	Held []Held `json:"held"`
	// Entry is the calendar's word on the date, if it has one.
	Entry *schedule.Entry `json:"entry"`
	// Named says that windows name the date, so that no others start.
	Named bool `json:"named,omitempty"`
}

// Seconds is a reading of the wall clock, from 00:00.
type Seconds int

func (s Seconds) String() string { return schedule.TimeOfDay(s).String() }

// Span is a part of a date.
type Span struct {
	From Seconds `json:"from"`
	To   Seconds `json:"to"`
}

// Held is a part of a date in which a rule outranks the schedule.
type Held struct {
	Span
	State devices.State `json:"state"`
}

// Of is the plan of a device.
func Of(d api.Device) Plan { return Plan{why: d.Why, followed: d.Followed, held: d.Held} }

// OfSchedule is the plan of a schedule alone.
func OfSchedule(followed api.Followed, now time.Time) Plan {
	if followed.Schedule != nil {
		if zone, err := time.LoadLocation(followed.Schedule.Timezone); err == nil && followed.Schedule.Timezone != "" {
			now = now.In(zone)
		}
	}
	return Plan{why: api.Explanation{At: now}, followed: followed}
}

// WaitingUntil gives the plan of a schedule that leaves devices alone until an edge.
func (p Plan) WaitingUntil(edge time.Time) Plan {
	p.why.Schedule = &api.ScheduleNow{WaitsUntil: edge}
	return p
}

// Now is the instant of the plan, in its zone.
func (p Plan) Now() time.Time { return p.why.At }

// Days draws count dates, of which the first is ahead days after today.
func (p Plan) Days(ahead, count int) []Day {
	zone := p.why.At.Location()
	days := make([]Day, count)
	for i := range days {
		date := schedule.DateOf(p.why.At, zone) + schedule.Date(ahead+i)
		whole := DateIn(date, zone)
		days[i] = Day{Date: date, On: []Span{}, Held: p.heldIn(whole)}
		if s := p.followed.Schedule; s != nil && s.Enabled {
			timetable := s.Timetable(zone, s.Calendars, p.followed.Calendars)
			days[i].On = whole.On(timetable)
			_, days[i].Named = timetable.Starting(date)
			if entry, _, ok := p.followed.Following().On(date); ok {
				days[i].Entry = &entry
			}
		}
	}
	return days
}

func (p Plan) heldIn(whole Interval) []Held {
	all := []Held{}
	add := func(o api.Opinion) {
		if o.Since.IsZero() {
			o.Since = p.why.At
		}
		if part, ok := whole.Clip(o.Since, o.Until); ok {
			part.To = max(part.From, part.To) // the clocks may go back in between
			all = append(all, Held{part, o.State})
		}
	}
	if s := p.why.Schedule; s != nil && !s.WaitsUntil.IsZero() {
		add(api.Opinion{Until: s.WaitsUntil})
	}
	for _, o := range p.held {
		add(o)
	}
	return all
}

// Interval is one date, from its first instant up to the next date's.
type Interval struct{ start, end time.Time }

// DateIn gives a date in a zone.
func DateIn(date schedule.Date, zone *time.Location) Interval {
	return Interval{date.At(0, zone), (date + 1).At(0, zone)}
}

// On gives the parts of the date in which a timetable is on.
func (d Interval) On(timetable schedule.Timetable) []Span {
	spans := []Span{}
	for at := d.start; !at.IsZero() && at.Before(d.end); {
		on, until := timetable.At(at)
		if part, ok := d.Clip(at, until); on && ok {
			spans = append(spans, part)
		}
		at = until
	}
	return spans
}

// Clip gives the part of [from, to) that is on the date. A zero to means for ever.
func (d Interval) Clip(from, to time.Time) (Span, bool) {
	if !from.Before(d.end) || (!to.IsZero() && !to.After(d.start)) {
		return Span{}, false
	}
	part := Span{0, Seconds(schedule.EndOfDay)}
	if from.After(d.start) {
		part.From = d.reading(from)
	}
	if !to.IsZero() && to.Before(d.end) {
		part.To = d.reading(to)
	}
	return part, true
}

func (d Interval) reading(t time.Time) Seconds {
	return Seconds(schedule.TimeOfDayOf(t.In(d.start.Location())))
}
