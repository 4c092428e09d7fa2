package catalog

import (
	"cmp"
	"fmt"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

func (d *Draft) stageSite(s api.SetSite) *api.Error {
	for i, name := range s.Calendars {
		if d.calendar(name) == nil {
			return api.Refusal(api.CodeNotFound, fmt.Sprintf("calendars[%d]", i), "calendar.unsent", name)
		}
	}
	old := d.Batch.Site
	d.undo = append(d.undo, func() { d.Batch.Site = old })
	d.Batch.Site = &store.Site{Calendars: s.Calendars}
	detail := words.Say("history.site_none")
	if names := d.siteCalendars(); len(names) > 0 {
		detail = words.Say("history.site", words.Join("list.comma", names))
	}
	d.changed(store.Entry{Kind: api.EntryCalendar, Detail: detail})
	return nil
}

func (r *reader) storedSite() *store.Site { return cmp.Or(r.Batch.Site, &r.site) }

// siteCalendars are for the schedules that name none.
func (r *reader) siteCalendars() []schedule.CalendarName {
	if names := r.storedSite().Calendars; names != nil {
		return names
	}
	return r.settings.Calendars
}
