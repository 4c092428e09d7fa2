package main

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/calendarfile"
	"github.com/tapwheel/tapwheel/internal/control"
	"github.com/tapwheel/tapwheel/schedule"
)

type calendarImport struct {
	*options
	replace bool
}

// calendarImportResult is what --json prints.
type calendarImportResult struct {
	Read calendarfile.Tally `json:"read"`
	control.ImportedCalendar
}

func calendarImportCommand(o *options) *cobra.Command {
	c := calendarImport{options: o}
	cmd := &cobra.Command{
		Use:   "import NAME FILE...",
		Short: "Add dates from iCalendar, holiday-cn or JSON files",
		Long: `Add the dates in each FILE ("-" for standard input) to a calendar, and create it if
need be. A later file wins a date. Nothing is stored unless every file is good,
and a file with no dates erases nothing.`,
		Example: "  tapwheel calendar import cn 2026.json 2027.json\n  tapwheel calendar import school breaks.ics --replace",
		Args:    cobra.MinimumNArgs(2),
		RunE:    func(cmd *cobra.Command, args []string) error { return c.run(cmd, args[0], args[1:]) },
	}
	cmd.Flags().BoolVar(&c.replace, "replace", false, "drop the dates that the calendar has, unless the files have none")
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
	dates, err := readCalendarFiles(cmd, paths, calendarfile.Options{Zone: cfg.Zone, Today: schedule.DateOf(time.Now(), cfg.Zone)})
	if err != nil {
		return fmt.Errorf("%w\nnothing was imported", err)
	}
	imported, err := clientOf(cfg).ImportCalendar(cmd.Context(),
		control.CalendarImport{Name: schedule.CalendarName(name), Days: dates.Entries(), Replace: c.replace})
	if err != nil {
		return err
	}
	result := calendarImportResult{calendarfile.Count(dates), imported}
	if c.json {
		err = writeJSON(cmd.OutOrStdout(), result)
	} else {
		_, err = io.WriteString(cmd.OutOrStdout(), result.describe())
	}
	if imported.Calendar.Devices == 0 {
		cmd.PrintErrf("to use it, put \"calendars\": [%[1]q] in a schedule, or calendars = [%[1]q] in the configuration\n", name)
	}
	return err
}

func (r calendarImportResult) describe() string {
	text := fmt.Sprintf("read %s off and %s", count(r.Read.Off, "day"), count(r.Read.Workdays, "make-up workday"))
	if r.Read.Swapped > 0 {
		text += fmt.Sprintf(", and %s to run as another weekday", count(r.Read.Swapped, "day"))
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
	return text + fmt.Sprintf("; it is followed by %s\n", count(r.Calendar.Devices, "device"))
}

// readCalendarFiles makes one calendar of the files, in which a later one wins
// a date. It prints what they leave out, and names every file that is bad.
func readCalendarFiles(cmd *cobra.Command, paths []string, site calendarfile.Options) (*schedule.Calendar, error) {
	calendar := schedule.NewCalendar(nil)
	var failures []error
	for _, path := range paths {
		content, err := readInput(cmd, path, calendarfile.MaxBytes)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		file, err := calendarfile.Read(content, site)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", path, err))
			continue
		}
		if len(file.Entries) == 0 {
			file.Notes = append(file.Notes, "has no dates")
		}
		for _, note := range file.Notes {
			cmd.PrintErrf("%s: %s\n", path, note)
		}
		calendar = calendar.With(file.Entries)
	}
	if n := len(calendar.Entries()); n > schedule.MaxEntries {
		failures = append(failures, fmt.Errorf("the files have %d runs of dates, and a calendar holds %d; leave out past years", n, schedule.MaxEntries))
	}
	return calendar, errors.Join(failures...)
}
