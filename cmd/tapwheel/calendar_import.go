package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/calendarfile"
	"github.com/tapwheel/tapwheel/internal/calendars"
	"github.com/tapwheel/tapwheel/schedule"
)

type calendarImport struct {
	*options
	replace, dryRun bool
	choice          calendarfile.Choice
}

// calendarImportResult is what --json prints.
type calendarImportResult struct {
	Read calendarfile.Tally `json:"read"`
	calendars.Imported
	calendarfile.Effect
	Titles []calendarfile.Title `json:"titles"`
	DryRun bool                 `json:"dry_run,omitempty"`
}

func calendarImportCommand(o *options) *cobra.Command {
	c := calendarImport{options: o}
	cmd := &cobra.Command{
		Use:   "import NAME FILE...",
		Short: "Add dates from iCalendar, holiday-cn or JSON files",
		Long: `Add the dates in each FILE ("-" for standard input) to a calendar, and create it if
need be. A later file wins a date. Nothing is stored unless every file is good,
and a file with no dates erases nothing.

It lists what each title does. A file that may be of term time or ordinary days
is refused, until --only, --except or --all says which events are days off.`,
		Example: "  tapwheel calendar import cn 2026.json 2027.json\n  tapwheel calendar import school breaks.ics --replace\n" +
			"  tapwheel calendar import school year.ics --except Term --dry-run",
		Args: cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd, args[0], args[1:]) },
	}
	cmd.Flags().BoolVar(&c.replace, "replace", false, "drop the dates that the calendar has, unless the files have none")
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "show what would be done, and store nothing")
	addChoiceFlags(cmd, &c.choice)
	return o.withJSON(cmd)
}

func (c calendarImport) run(cmd *cobra.Command, name string, paths []string) error {
	if err := devices.CheckName(name); err != nil {
		return usagef("NAME %w", err)
	}
	cfg, err := c.config()
	if err != nil {
		return err
	}
	plan, err := c.plan(cmd, paths, calendarfile.Options{Zone: cfg.Zone, Today: schedule.DateOf(time.Now(), cfg.Zone)})
	if err != nil {
		return fmt.Errorf("%w\nnothing was imported", err)
	}
	dates := calendars.Import{Name: schedule.CalendarName(name), Days: plan.Calendar.Entries(), Replace: c.replace, DryRun: c.dryRun}
	imported, err := clientOf(cfg).ImportCalendar(cmd.Context(), dates)
	if err != nil {
		return err
	}
	result := calendarImportResult{calendarfile.Count(plan.Calendar), imported, calendarfile.EffectOf(plan.Calendar.Runs()), plan.Titles, c.dryRun}
	present(c.options, result, printCalendarImport)
	printWarnings(cmd, imported.Warnings)
	if imported.Calendar.Devices == 0 && !c.dryRun {
		cmd.PrintErrf("to use it, put \"calendars\": [%[1]q] in a schedule, or calendars = [%[1]q] in the configuration\n", name)
	}
	return nil
}

// plan reads the files, and shows what each title does.
func (c calendarImport) plan(cmd *cobra.Command, paths []string, site calendarfile.Options) (plan calendarfile.Plan, err error) {
	files, err := readCalendarFiles(cmd, paths, site)
	if err != nil {
		return plan, err
	}
	if plan, err = calendarfile.Choose(files, c.choice); err != nil {
		return plan, err
	}
	if !c.json {
		err = writeTitles(stdout, plan.Titles)
	}
	return plan, errors.Join(err, checkPlan(cmd, plan))
}

func printCalendarImport(r calendarImportResult) {
	text := fmt.Sprintf("read %s off and %s", count(r.Read.Off, "day"), count(r.Read.Workdays, "make-up workday"))
	if r.Read.Swapped > 0 {
		text += fmt.Sprintf(", and %s to run as another weekday", count(r.Read.Swapped, "day"))
	}
	text += fmt.Sprintf("\nthat turns %s off and %s on", count(r.WeekdaysOff, "weekday"), count(r.WeekendDaysOn, "weekend day"))
	if r.Dropped > 0 {
		text += ", and drops " + count(r.Dropped, "stored date")
	}
	if r.DryRun {
		fmt.Fprintf(stdout, "%s\nthis was a dry run: nothing was stored in calendar %s\n", text, r.Calendar.Name)
		return
	}
	text += fmt.Sprintf("\ncalendar %s ", r.Calendar.Name)
	if !r.Changed {
		text += "is unchanged, and "
	}
	if r.Calendar.Last == nil {
		text += "has no dates"
	} else {
		text += "reaches to " + r.Calendar.Last.String()
	}
	fmt.Fprintf(stdout, "%s; it is followed by %s\n", text, count(r.Calendar.Devices, "device"))
}
