package simulation

import (
	"cmp"
	"reflect"
	"slices"
	"time"
)

// plan is a schedule as a request gives it.
type plan struct {
	windows            []window
	zone               string
	disabled, nextEdge bool
	ready              bool
	calendars          []string // nil if it names none
	workdayAs          string   // empty for Monday
}

type window struct {
	days    string // seven digits, Sunday first
	on, off time.Duration
	// These are as a request spells them. A window with a date has no days.
	from, to, date string
	daysOff        bool
}

func samePlan(a, b *plan) bool { return reflect.DeepEqual(a, b) }

// timetable is a plan in its zone. It remembers its latest answer.
type timetable struct {
	*plan
	days        []dates // of its calendars; the last that has a date wins
	location    *time.Location
	on          bool
	asked, edge time.Time
	ahead       *timetable // a copy, to remember another answer
}

// These are in days.
const (
	lookAhead   = 16       // a clock change can drop a weekly window once
	seasonReach = 12 * 366 // by then each date of the year has fallen on each weekday
)

// at gives the state at t and the next edge, zero if there is none.
func (tt *timetable) at(t time.Time) (bool, time.Time) {
	if tt.asked.IsZero() || t.Before(tt.asked) || t.Sub(tt.asked) > day || (!tt.edge.IsZero() && !t.Before(tt.edge)) {
		tt.asked = t
		tt.on, tt.edge = tt.work(t)
	}
	return tt.on, tt.edge
}

// later is at for an instant that is not now, such as the end of an on. It is asked the same often.
func (tt *timetable) later(t time.Time) (bool, time.Time) {
	if tt.ahead == nil {
		tt.ahead = &timetable{plan: tt.plan, days: tt.days, location: tt.location}
	}
	return tt.ahead.at(t)
}

// runsAs is the weekday whose windows start on a date; -1 for a day off.
func (tt *timetable) runsAs(date time.Time) int {
	for _, d := range slices.Backward(tt.days) {
		switch {
		case date.Before(d.from) || date.After(d.to):
		case d.as == "workday":
			return slices.Index(dayNames, cmp.Or(tt.workdayAs, "mon"))
		default:
			return slices.Index(dayNames, d.as)
		}
	}
	return int(date.Weekday())
}

// starts says whether a window opens on a date.
func (tt *timetable) starts(win window, date time.Time) bool {
	text, weekday := date.Format(time.DateOnly), tt.runsAs(date)
	if win.date != "" || slices.ContainsFunc(tt.windows, func(other window) bool { return other.date == text }) {
		return win.date == text
	}
	if win.daysOff != (weekday < 0) {
		return false
	}
	if win.daysOff {
		weekday = int(date.Weekday())
	}
	if win.isSeason() {
		text = date.Format("01-02")
	}
	early, late := text < win.from, win.to != "" && text > win.to
	if win.to != "" && win.to < win.from {
		return win.days[weekday] == '1' && (!early || !late)
	}
	return win.days[weekday] == '1' && !early && !late
}

func (win window) isSeason() bool { return len(win.from) == len("12-31") }

// work looks only as far as it must.
func (tt *timetable) work(t time.Time) (isOn bool, edge time.Time) {
	reaches := []int{2, lookAhead + calendarReach}
	if slices.ContainsFunc(tt.windows, window.isSeason) {
		reaches = append(reaches, 2*366, seasonReach)
	}
	for _, reach := range reaches {
		if isOn, edge = tt.within(t, reach); !edge.IsZero() {
			break
		}
	}
	return isOn, edge
}

// within lays out every window of so many days.
func (tt *timetable) within(t time.Time, reach int) (bool, time.Time) {
	type span struct{ from, to time.Time }
	var spans []span
	year, month, today := t.In(tt.location).Date()
	for n := -2; n <= reach; n++ {
		date := time.Date(year, month, today+n, 0, 0, 0, 0, time.UTC)
		for _, win := range tt.windows {
			if !tt.starts(win, date) {
				continue
			}
			if win.off < win.on {
				win.off += day
			}
			s := span{firstReading(date.Add(win.on), tt.location), firstReading(date.Add(win.off), tt.location)}
			if s.to.After(s.from) && s.to.After(t) {
				spans = append(spans, s)
			}
		}
	}
	if len(spans) == 0 {
		return false, time.Time{}
	}
	slices.SortFunc(spans, func(a, b span) int { return a.from.Compare(b.from) })
	if spans[0].from.After(t) {
		return false, spans[0].from
	}
	end := spans[0].to
	for _, s := range spans {
		if !s.from.After(end) && s.to.After(end) {
			end = s.to
		}
	}
	if end.Sub(t) > time.Duration(reach-1)*day {
		return true, time.Time{}
	}
	return true, end
}

// firstReading is the first instant at which a zone's clock shows reading, or
// later. The reading is given as a time in UTC.
func firstReading(reading time.Time, zone *time.Location) time.Time {
	offsetAt := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offsetAt(reading.Add(-day)), offsetAt(reading.Add(day))
	t := reading.Add(-max(before, after))
	for t.Add(offsetAt(t)).Before(reading) {
		t = t.Add(time.Second)
	}
	return t
}
