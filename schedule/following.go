package schedule

import (
	"slices"
	"time"
)

// Following is the [Exceptions] of a schedule that follows calendars.
type Following struct {
	// Names is in order of rank: the first calendar to name a date decides it.
	// A name that Calendars lacks is passed over.
	Names     []CalendarName
	Calendars map[CalendarName]*Calendar
	// WorkdayAs is the weekday whose windows run on a make-up workday; "" is Monday.
	WorkdayAs As
}

// On gives the entry that decides a date, and its calendar.
func (f *Following) On(date Date) (Entry, CalendarName, bool) {
	for _, name := range f.Names {
		if calendar := f.Calendars[name]; calendar != nil {
			if entry, ok := calendar.On(date); ok {
				return entry, name, true
			}
		}
	}
	return Entry{}, "", false
}

// RunsAs implements [Exceptions].
func (f *Following) RunsAs(date Date) (day time.Weekday, runs bool) {
	entry, _, ok := f.On(date)
	switch {
	case !ok:
		return date.Weekday(), true
	case entry.As == AsWorkday && f.WorkdayAs == "":
		return time.Monday, true
	case entry.As == AsWorkday:
		entry.As = f.WorkdayAs
	}
	index := slices.Index(shortDayNames[:], string(entry.As))
	return time.Weekday(max(0, index)), index >= 0
}

// NextException implements [Exceptions]. From within a run of like dates it gives the run's last.
func (f *Following) NextException(from Date) (first Date, found bool) {
	for _, name := range f.Names {
		calendar := f.Calendars[name]
		if calendar == nil {
			continue
		}
		i := calendar.search(from)
		if i == len(calendar.spans) {
			continue
		}
		s := calendar.spans[i]
		date, decides := s.from, s.from <= from
		if decides {
			date = s.alikeTo
		}
		if !found || date < first {
			first, found = date, true
		}
		if decides {
			break
		}
	}
	return first, found
}
