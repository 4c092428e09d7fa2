package catalog

import (
	"iter"
	"maps"
	"slices"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// Stored gives all that is stored about a target, which need not exist.
func (r *reader) Stored(t api.Target) api.Stored {
	s := api.Stored{Target: t, ETag: r.ETag(t)}
	switch {
	case s.ETag == "":
	case t.Site:
		s.Calendars, s.Configured = r.siteCalendars(), r.storedSite().Calendars == nil
	case t.Group != "":
		s.Schedule, s.ScheduleRevision = r.groupSchedule(t.Group), r.standing(store.ScheduleOfGroup(t.Group))
	case t.Calendar != "":
		s.Dates, s.Revision = r.calendar(t.Calendar).Entries(), r.standing(store.CalendarNamed(t.Calendar))
	default:
		s.Row = r.Row(t.Device)
		s.Schedule, s.ScheduleRevision, s.Revision = s.Row.Schedule, r.standing(store.ScheduleOf(t.Device)), r.standing(store.DetailsOf(t.Device))
		if profile := r.settings.Profiles[s.Row.Profile]; profile != nil && profile.UsesID() {
			s.Row.Topic = "" // which no request may give
		}
	}
	return s
}

// standing gives a target's revision, if that still stands for its content.
func (r *reader) standing(target store.Target) *int64 {
	if revision := r.Revision(target); !revision.Modified && revision.Deleted == 0 {
		return revision.Number
	}
	return nil
}

// CalendarNames lists the stored calendars, in order.
func (c *Catalog) CalendarNames() []schedule.CalendarName {
	return slices.Sorted(maps.Keys(c.calendars))
}

// Touched yields what the request staged last has changed, each target once, as it leaves them.
func (d *Draft) Touched() iter.Seq[api.Stored] {
	return func(yield func(api.Stored) bool) {
		seen := make(map[api.Target]bool, len(d.touched))
		for _, target := range d.touched {
			d.clock.GiveWay()
			if !seen[target] && !yield(d.Stored(target)) {
				return
			}
			seen[target] = true
		}
	}
}

func (d *Draft) touch(target api.Target) {
	if n := len(d.touched); n == 0 || d.touched[n-1] != target {
		d.touched = append(d.touched, target)
	}
}
