// Package calendars imports dates into a gateway's calendars, and says who uses
// one and where its dates clash, for the command line and the console alike.
package calendars

import (
	"slices"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
)

// Import is valid dates for a calendar, which is created if need be.
type Import struct {
	Name    schedule.CalendarName `json:"name"`
	Days    []schedule.Entry      `json:"days"`
	Replace bool                  `json:"replace"` // has no effect without Days
	DryRun  bool                  `json:"dry_run"`
	// Shown, unless nil, is the Before of a dry run. The import applies only if that still holds.
	Shown *api.ETag `json:"shown,omitempty"`
}

// Imported is a calendar as an import leaves it, or as a dry run would.
type Imported struct {
	Changed  bool               `json:"changed"`
	Calendar api.CalendarStatus `json:"calendar"`
	// Before is the etag that the calendar had, which is empty if there was none.
	Before api.ETag `json:"before,omitempty"`
	// Dropped counts the dates that it no longer names.
	Dropped  int           `json:"dropped,omitempty"`
	Warnings []api.Warning `json:"warnings,omitempty"`
}

// Run stores all of the dates, or none.
func (i Import) Run(g *gateway.Gateway, actor api.Actor) (Imported, *api.Error) {
	before := Look(g, i.Name)
	result := Imported{Calendar: before.Status, Before: before.Status.ETag}
	if before.Calendar != nil && len(i.Days) == 0 {
		return result, nil
	}
	var change api.Change = api.SetCalendar{Name: i.Name, Entries: i.Days, Add: !i.Replace || len(i.Days) == 0}
	if i.Shown != nil {
		change = api.Expecting(*i.Shown, change)
	}
	warnings, refusal := i.submit(g, actor, change)
	if refusal != nil {
		return Imported{}, refusal
	}

	// The entries that lose are kept here, so that a break which a workday covers whole is still seen.
	after := schedule.NewCalendar(i.Days)
	if before.Calendar != nil && !i.Replace {
		after = schedule.NewCalendar(slices.Concat(before.Calendar.Entries(), i.Days))
	} else if before.Calendar != nil {
		result.Dropped = countDates(before.Calendar.With(i.Days)) - countDates(after)
	}
	result.Changed = before.Calendar == nil || !slices.Equal(before.Calendar.Runs(), after.Runs())
	result.Warnings = append(warnings, before.Clashes(after)...)
	if !i.DryRun {
		result.Calendar = Look(g, i.Name).Status
	} else if last, ok := after.Last(); ok {
		result.Calendar.Last, result.Calendar.Entries = &last, len(after.With(nil).Entries())
	}
	return result, nil
}

func (i Import) submit(g *gateway.Gateway, actor api.Actor, change api.Change) ([]api.Warning, *api.Error) {
	changes := []api.Change{change}
	if !i.DryRun {
		reply := <-g.Submit(api.Request{Verb: api.VerbCalendar, Changes: changes}.By(actor))
		return reply.Warnings, reply.Error
	}
	review := g.Review(changes)
	if len(review.Objections) > 0 {
		return nil, review.Objections[0].Error
	}
	return review.Warnings, nil
}

func countDates(calendar *schedule.Calendar) (n int) {
	for _, run := range calendar.Runs() {
		n += run.Days(schedule.Daily)
	}
	return n
}
