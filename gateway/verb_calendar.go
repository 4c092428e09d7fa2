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
		return refuse(CodeTooLarge, "days", "limit.entries", len(entries), schedule.MaxEntries)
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
		missing = del.target().missing()
	}
	if applies, err := d.admitDelete(store.CalendarNamed(del.Name), del.Revision, missing); !applies {
		return err
	}
	if slices.Contains(d.core.settings.Calendars, del.Name) {
		return refuse(CodeConflict, "calendar", "calendar.configured", del.Name)
	}
	if uses := d.core.calendars.uses[del.Name] + d.uses[del.Name]; uses > 0 {
		return refuse(CodeConflict, "calendar", "calendar.followed", del.Name, uses)
	}
	d.counts.calendars--
	put(d, d.batch.Calendars, del.Name, nil)
	d.changed(store.Entry{Kind: EntryDelete, Detail: "calendar " + string(del.Name)})
	return nil
}
