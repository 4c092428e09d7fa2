package schedule

import "slices"

// Clash is a run of dates on which windows start although a calendar has a break there.
type Clash struct {
	// Entry is the dates, and what the calendar that wins them says.
	Entry
	Calendar CalendarName `json:"calendar"`
	// Break is the days off that lose. They may be in the same calendar.
	Break         Entry        `json:"break"`
	BreakCalendar CalendarName `json:"break_calendar"`
}

// WorkdaysInBreaks finds, in order from a date on, the make-up workdays and swapped weekends
// that win over days off: those of a calendar later in Names, or of their own calendar.
func (f *Following) WorkdaysInBreaks(from Date) (clashes []Clash) {
	all, owners := f.merged(func(Entry) bool { return true })
	breaks, breakOwners := f.merged(func(e Entry) bool { return e.As == AsOff })
	for i := all.search(from); i < len(all.spans); i++ {
		s := all.spans[i]
		workday := all.entries[s.entry]
		if workday.As == AsOff || workday.As != AsWorkday && workday.Days(Weekend) == 0 {
			continue
		}
		add := func(first, last Date, lost Entry, owner CalendarName) {
			clashes = append(clashes, Clash{Entry{max(first, from), last, workday.As, workday.Label}, owners[s.entry], lost, owner})
		}
		found := len(clashes)
		for _, b := range breaks.spans[breaks.search(max(s.from, from)):] {
			if b.from > s.to {
				break
			}
			add(max(s.from, b.from), min(s.to, b.to), breaks.entries[b.entry], breakOwners[b.entry])
		}
		// A file may write a break in two parts, around a weekend that is worked.
		before, _ := all.On(s.from - 1)
		after, _ := all.On(s.to + 1)
		if len(clashes) == found && s.to-s.from < 2 && before.As == AsOff && after.As == AsOff && before.Label != "" && before.Label == after.Label {
			add(s.from, s.to, Entry{before.From, after.To, AsOff, before.Label}, owners[all.spans[i-1].entry])
		}
	}
	return clashes
}

// merged makes one calendar of some entries of all of them, and says whose each entry is.
func (f *Following) merged(keep func(Entry) bool) (_ *Calendar, owners []CalendarName) {
	var entries []Entry
	for _, name := range slices.Backward(f.Names) {
		if f.Calendars[name] == nil {
			continue
		}
		for _, e := range f.Calendars[name].entries {
			if keep(e) {
				entries, owners = append(entries, e), append(owners, name)
			}
		}
	}
	return NewCalendar(entries), owners
}
