package console

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/calendarfile"
	"github.com/tapwheel/tapwheel/internal/calendars"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

func nameOf(r *http.Request) schedule.CalendarName {
	return schedule.CalendarName(r.URL.Query().Get("name"))
}

func (s server) calendars(*http.Request) (any, *api.Error) {
	return calendars.List(s.gateway), nil
}

// shownCalendar is a calendar's page.
type shownCalendar struct {
	Days      []schedule.Entry `json:"days"`
	ETag      api.ETag         `json:"etag"`
	Users     calendars.Users  `json:"users"`
	Followers int              `json:"followers"`
	Warnings  []string         `json:"warnings"`
}

func (s server) calendar(r *http.Request) (any, *api.Error) {
	stored := calendars.Look(s.gateway, nameOf(r))
	if stored.Calendar == nil {
		return nil, nil
	}
	days := append([]schedule.Entry{}, stored.Calendar.Entries()...)
	return shownCalendar{days, stored.Status.ETag, stored.Users, stored.Status.Devices, inLanguageOf(r, stored.Clashes(stored.Calendar))}, nil
}

func inLanguageOf[T any](r *http.Request, sayings []T) []string {
	texts := []string{}
	for _, saying := range sayings {
		texts = append(texts, words.Of(saying).In(LanguageOf(r)))
	}
	return texts
}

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
func (s server) importCalendar(r *http.Request) (any, *api.Error) {
	if err := devices.CheckName(string(nameOf(r))); err != nil {
		return nil, api.Refuse(api.CodeInvalid, "name", words.Of(err))
	}
	content, refusal := readBody(r, calendarfile.MaxBytes)
	if refusal != nil {
		return nil, refusal
	}
	query := r.URL.Query()
	dates := calendars.Import{Name: nameOf(r), DryRun: query.Has("dry_run")}
	if query.Has("shown") {
		dates.Shown = new(api.ETag(strings.TrimPrefix(query.Get("shown"), noCalendar)))
	}
	now := s.gateway.Now()
	file, err := calendarfile.Read(content, calendarfile.Options{Zone: now.Location(), Today: schedule.DateOf(now, now.Location())})
	if err != nil {
		return nil, api.Refuse(api.CodeInvalid, "file", words.Of(err))
	}
	plan, err := planOfTicks(file, query.Get("ticked"), dates.DryRun)
	if err != nil {
		return nil, api.Refuse(api.CodeInvalid, "file", words.Of(err))
	}
	dates.Days = plan.Calendar.Entries()
	dates.DryRun = dates.DryRun || len(dates.Days) == 0
	imported, refusal := dates.Run(s.gateway, api.SourceConsole)
	if refusal != nil {
		return nil, refusal
	}
	result := importedCalendar{
		Tally: calendarfile.Count(plan.Calendar), Effect: calendarfile.EffectOf(plan.Calendar.Runs()), Titles: []shownTitle{},
		Ambiguous: !plan.Ambiguity.IsZero(), Notes: inLanguageOf(r, plan.Notes), Warnings: inLanguageOf(r, imported.Warnings),
		Shown: cmp.Or(string(imported.Before), noCalendar),
	}
	for _, title := range plan.Titles {
		result.Titles = append(result.Titles, shownTitle{title, title.Reason().In(LanguageOf(r))})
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
