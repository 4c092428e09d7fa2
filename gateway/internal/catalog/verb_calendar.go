package catalog

import (
	"slices"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

func (d *Draft) stageCalendar(s api.SetCalendar) *api.Error {
	old := d.calendar(s.Name)
	var calendar *schedule.Calendar
	if s.Add && old != nil {
		calendar = old.With(s.Entries)
	} else {
		calendar = schedule.NewCalendar(s.Entries)
	}
	entries := calendar.Entries()
	if len(entries) > schedule.MaxEntries {
		return api.Refusal(api.CodeTooLarge, "days", "limit.entries", len(entries), schedule.MaxEntries)
	}
	if applies, err := d.admit(store.CalendarNamed(s.Name), s.Revision, old != nil && slices.Equal(old.Entries(), entries)); !applies {
		return err
	}
	d.counts.calendars += 1 - presence(old)
	put(d, d.Batch.Calendars, s.Name, calendar)
	d.changed(store.Entry{Kind: api.EntryCalendar, Detail: words.Say("history.calendar", s.Name, len(entries))})
	return nil
}
