package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/internal/calendarfile"
	"github.com/tapwheel/tapwheel/internal/calendars"
	"github.com/tapwheel/tapwheel/schedule"
)

func addChoiceFlags(cmd *cobra.Command, choice *calendarfile.Choice) {
	flags := cmd.Flags()
	flags.StringArrayVar(&choice.Only, "only", nil, "take only the events with this `TITLE`, or part of one; may be repeated")
	flags.StringArrayVar(&choice.Except, "except", nil, "leave out the events with this `TITLE`, or part of one; may be repeated")
	flags.BoolVar(&choice.All, "all", false, "take the events that are in doubt too")
}

// readCalendarFiles names every file that is bad.
func readCalendarFiles(cmd *cobra.Command, paths []string, site calendarfile.Options) (files []calendarfile.File, err error) {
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
		}
		file.Name = path
		files = append(files, file)
	}
	return files, errors.Join(failures...)
}

// checkPlan prints a plan's notes, and refuses one that is ambiguous.
func checkPlan(cmd *cobra.Command, plan calendarfile.Plan) error {
	for _, note := range plan.Notes {
		cmd.PrintErrln(note)
	}
	if plan.Ambiguity.IsZero() {
		return nil
	}
	return fmt.Errorf("%w\nleave those out with --except TITLE, name the days off with --only TITLE, or take them too with --all", plan.Ambiguity)
}

// writeTitles lists what each title does, and on which dates.
func writeTitles(w io.Writer, titles []calendarfile.Title) error {
	if len(titles) == 0 {
		return nil
	}
	rows := [][]string{{"TITLE", "DOES", "DATES"}}
	for _, t := range titles {
		rows = append(rows, []string{cmp.Or(t.Title, unknown), describeTitle(t), describeRuns(t.Dates)})
	}
	return writeTable(w, rows)
}

func describeTitle(t calendarfile.Title) string {
	var does string
	switch {
	case !t.Taken && t.Skip != "":
		return "skipped: " + strings.ReplaceAll(string(t.Skip), "_", " ")
	case !t.Taken && t.Doubt == "":
		return "left out"
	case t.As == schedule.AsOff:
		does = count(t.WeekdaysOff, "weekday") + " off"
	case t.WeekendDaysOn > 0:
		does = count(t.WeekendDaysOn, "weekend day") + " on"
	default:
		does = "runs as " + string(t.As)
	}
	switch {
	case t.Doubt != "":
		return "IN DOUBT: " + does
	case t.Untold != nil:
		return fmt.Sprintf("%s; %s unclear, from %s", does, count(len(t.Untold), "weekend day"), t.Untold[0])
	}
	return does
}

func describeRuns(runs []schedule.Entry) string {
	const shown = 6
	var dates []string
	for _, run := range runs[:min(len(runs), shown)] {
		dates = append(dates, calendars.Dates(run).String())
	}
	if len(runs) > shown {
		dates = append(dates, fmt.Sprintf("and %d more, to %s", len(runs)-shown, runs[len(runs)-1].To))
	}
	return strings.Join(dates, ", ")
}
