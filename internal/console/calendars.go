package console

import (
	"cmp"
	"strings"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/calendarfile"
	"github.com/tapwheel/tapwheel/internal/calendars"
	"github.com/tapwheel/tapwheel/internal/service"
	"github.com/tapwheel/tapwheel/schedule"
)

// importedCalendar is what a file did, or in a dry run would do.
type importedCalendar struct {
	calendarfile.Tally
	calendarfile.Effect
	Titles []shownTitle `json:"titles"`
	// Ambiguous says that titles in doubt were left out. Only a dry run goes on without them.
	Ambiguous bool     `json:"ambiguous"`
	Notes     []string `json:"notes"`
	Warnings  []string `json:"warnings"`
	// Shown is the query's "shown" with which to import just this.
	Shown string `json:"shown"`
}

type shownTitle struct {
	calendarfile.Title
	// Reason says why it is not ticked at first.
	Reason string `json:"reason,omitempty"`
}

// noCalendar is Shown for a calendar that does not exist.
const noCalendar = "-"

// importCalendar adds a file's dates to a calendar, which it creates if need be.
// The query's "ticked" has a 1 or a 0 for each of the titles that a dry run gave.
func (s server) importCalendar(c service.Call) (any, *api.Error) {
	if err := devices.CheckName(c.Query("name")); err != nil {
		return nil, service.Invalid("name", err)
	}
	content, refusal := c.Upload(calendarfile.MaxBytes)
	if refusal != nil {
		return nil, refusal
	}
	query := c.URL.Query()
	dates := calendars.Import{Name: schedule.CalendarName(c.Query("name")), DryRun: query.Has("dry_run")}
	if query.Has("shown") {
		dates.Shown = new(api.ETag(strings.TrimPrefix(query.Get("shown"), noCalendar)))
	}
	now := s.Gateway.Now()
	file, err := calendarfile.Read(content, calendarfile.Options{Zone: now.Location(), Today: schedule.DateOf(now, now.Location())})
	if err != nil {
		return nil, service.Invalid("file", err)
	}
	plan, err := planOfTicks(file, query.Get("ticked"), dates.DryRun)
	if err != nil {
		return nil, service.Invalid("file", err)
	}
	dates.Days = plan.Calendar.Entries()
	dates.DryRun = dates.DryRun || len(dates.Days) == 0
	imported, refusal := dates.Run(s.Gateway, c.Actor)
	if refusal != nil {
		return nil, refusal
	}
	result := importedCalendar{
		Tally: calendarfile.Count(plan.Calendar), Effect: calendarfile.EffectOf(plan.Calendar.Runs()), Titles: []shownTitle{},
		Ambiguous: !plan.Ambiguity.IsZero(), Notes: service.Texts(c.Actor.Language, plan.Notes), Warnings: service.Texts(c.Actor.Language, imported.Warnings),
		Shown: cmp.Or(string(imported.Before), noCalendar),
	}
	for _, title := range plan.Titles {
		result.Titles = append(result.Titles, shownTitle{title, title.Reason().In(c.Actor.Language)})
	}
	return result, nil
}

// planOfTicks follows the ticks. Without any, an ambiguous file is refused, unless it is only to be shown.
func planOfTicks(file calendarfile.File, ticks string, dryRun bool) (calendarfile.Plan, error) {
	var choice calendarfile.Choice
	for _, tick := range ticks {
		choice.Ticked = append(choice.Ticked, tick == '1')
	}
	plan, err := calendarfile.Choose([]calendarfile.File{file}, choice)
	if err == nil && !plan.Ambiguity.IsZero() && !dryRun {
		err = plan.Ambiguity
	}
	return plan, err
}
