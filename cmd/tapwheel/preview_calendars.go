package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/calendarfile"
	"github.com/tapwheel/tapwheel/internal/calendars"
	"github.com/tapwheel/tapwheel/schedule"
)

// calendarFlags is every --calendar NAME=FILE. A name given again gains a file.
type calendarFlags struct {
	names []schedule.CalendarName // in the order given
	paths map[schedule.CalendarName][]string
}

func parseCalendarFlags(values []string) (calendarFlags, error) {
	flags := calendarFlags{paths: map[schedule.CalendarName][]string{}}
	for _, value := range values {
		text, path, _ := strings.Cut(value, "=")
		if path == "" || path == "-" {
			return flags, usagef("--calendar takes NAME=FILE, as in cn=2026.json, not %q", value)
		}
		if err := devices.CheckName(text); err != nil {
			return flags, usagef("--calendar: NAME %w", err)
		}
		name := schedule.CalendarName(text)
		if flags.paths[name] == nil {
			flags.names = append(flags.names, name)
		}
		flags.paths[name] = append(flags.paths[name], path)
	}
	return flags, nil
}

// require refuses a preview that would leave out a calendar that is followed.
func (f calendarFlags) require(followed []schedule.CalendarName, namedBy string) error {
	var missing []string
	for _, name := range followed {
		if f.paths[name] == nil {
			missing = append(missing, fmt.Sprintf("--calendar %s=FILE", name))
		}
	}
	if missing == nil {
		return nil
	}
	return fmt.Errorf("%s names %s with no file here; add %s, or preview a stored schedule with --device",
		namedBy, count(len(missing), "calendar"), strings.Join(missing, " "))
}

// load puts the files in place of the calendars of the same names.
func (f calendarFlags) load(cmd *cobra.Command, following *schedule.Following, site calendarfile.Options, choice calendarfile.Choice) error {
	if following.Calendars == nil {
		following.Calendars = map[schedule.CalendarName]*schedule.Calendar{}
	}
	files := map[schedule.CalendarName][]calendarfile.File{}
	var all []calendarfile.File
	for _, name := range f.names {
		read, err := readCalendarFiles(cmd, f.paths[name], site)
		if err != nil {
			return err
		}
		files[name], all = read, append(all, read...)
	}
	// A title need be in only one of the calendars.
	if err := choice.Check(all); err != nil {
		return err
	}
	for _, name := range f.names {
		plan, err := calendarfile.Choose(files[name], choice.Within(files[name]))
		if err != nil {
			return err
		}
		if slices.ContainsFunc(files[name], func(file calendarfile.File) bool { return !file.Native }) {
			cmd.PrintErrf("calendar %s:\n", name)
			err = writeTitles(cmd.ErrOrStderr(), plan.Titles)
		}
		if err = errors.Join(err, checkPlan(cmd, plan)); err != nil {
			return err
		}
		following.Calendars[name] = plan.Calendar
		if !slices.Contains(following.Names, name) {
			cmd.PrintErrf("the schedule does not follow a calendar named %s, so that --calendar does not apply\n", name)
		}
	}
	return nil
}

// warnOfClashes names the workdays that land inside a break, among the days shown.
func warnOfClashes(cmd *cobra.Command, following *schedule.Following, first schedule.Date, days int) {
	later := func(c schedule.Clash) bool { return c.From >= first+schedule.Date(days) }
	printWarnings(cmd, calendars.Warnings(slices.DeleteFunc(following.WorkdaysInBreaks(first), later)))
}

// warnOfGaps names the followed calendars that have nothing to say from the first day on.
func warnOfGaps(cmd *cobra.Command, following *schedule.Following, first schedule.Date) {
	for _, name := range following.Names {
		if calendar := following.Calendars[name]; calendar == nil {
			cmd.PrintErrf("the gateway has no calendar %s, and passes over it; add it with `tapwheel calendar import`\n", name)
		} else if _, reaches := calendar.Next(first); !reaches {
			cmd.PrintErrf("calendar %s names no date from %s on\n", name, first)
		}
	}
}
