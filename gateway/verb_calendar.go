package gateway

import (
	"fmt"
	"slices"

	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// SetCalendar replaces a calendar, or with Add adds to it. It creates one if needed.
type SetCalendar struct {
	Name     schedule.CalendarName
	Revision *int64
	Entries  []schedule.Entry
	Add      bool
}

func (s SetCalendar) stage(d *draft) *Error {
	old := d.calendar(s.Name)
	var calendar *schedule.Calendar
	if s.Add && old != nil {
		calendar = old.With(s.Entries)
	} else {
		calendar = schedule.NewCalendar(s.Entries)
	}
	entries := calendar.Entries()
	if len(entries) > schedule.MaxEntries {
		return Errorf(CodeTooLarge, "days", "the calendar would have %d entries, and the limit is %d; replace it with only the years ahead", len(entries), schedule.MaxEntries)
	}
	if applies, err := d.admit(store.CalendarNamed(s.Name), s.Revision, old != nil && slices.Equal(old.Entries(), entries)); !applies {
		return err
	}
	d.counts.calendars += 1 - presence(old)
	put(d, d.batch.Calendars, s.Name, calendar)
	d.changed(store.Entry{Kind: EntryCalendar, Detail: fmt.Sprintf("%s (%d)", s.Name, len(entries))})
	return nil
}

// DeleteCalendar removes a calendar that nothing follows.
type DeleteCalendar struct {
	Name     schedule.CalendarName
	Revision *int64
}

func (del DeleteCalendar) stage(d *draft) *Error {
	var missing *Error
	if d.calendar(del.Name) == nil {
		missing = Errorf(CodeNotFound, "calendar", "there is no calendar %q; names are case-sensitive", del.Name)
	}
	if applies, err := d.admitDelete(store.CalendarNamed(del.Name), del.Revision, missing); !applies {
		return err
	}
	if slices.Contains(d.core.settings.Calendars, del.Name) {
		return Errorf(CodeConflict, "calendar", "the configuration's calendars include %q; take it out there first", del.Name)
	}
	if uses := d.core.calendars.uses[del.Name] + d.uses[del.Name]; uses > 0 {
		return Errorf(CodeConflict, "calendar", "%q is named by %d of the schedules; take it out of those first", del.Name, uses)
	}
	d.counts.calendars--
	put(d, d.batch.Calendars, del.Name, nil)
	d.changed(store.Entry{Kind: EntryDelete, Detail: "calendar " + string(del.Name)})
	return nil
}
