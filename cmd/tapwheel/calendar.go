package main

import (
	"cmp"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/control"
	"github.com/tapwheel/tapwheel/schedule"
)

func calendarCommand(o *options) *cobra.Command {
	return group("calendar", "Keep holidays, breaks and make-up workdays",
		calendarImportCommand(o), calendarListCommand(o), calendarShowCommand(o), calendarDeleteCommand(o))
}

func calendarListCommand(o *options) *cobra.Command {
	return o.withJSON(&cobra.Command{
		Use:   "list",
		Short: "List the calendars, how far they reach and how many devices follow them",
		Args:  cobra.NoArgs,
		RunE: reading(o, func(cmd *cobra.Command, client control.Client, _ []string) ([]api.CalendarStatus, error) {
			return client.Calendars(cmd.Context())
		}, printCalendars),
	})
}

func printCalendars(calendars []api.CalendarStatus) {
	if len(calendars) == 0 {
		fmt.Fprintln(os.Stderr, "no calendars; add one with `tapwheel calendar import`")
		return
	}
	rows := [][]string{{"CALENDAR", "ENTRIES", "LAST DATE", "DEVICES"}}
	for _, c := range calendars {
		rows = append(rows, []string{string(c.Name), strconv.Itoa(c.Entries), cellOf(c.Last), strconv.Itoa(c.Devices)})
	}
	printTable(rows)
}

func calendarShowCommand(o *options) *cobra.Command {
	return o.withJSON(&cobra.Command{
		Use:   "show NAME",
		Short: "Print a calendar's dates",
		Long: `Print what a calendar says of each date that it names, in order of date.
--json prints its entries as they are stored, which "calendar import" reads back.`,
		Example: "  tapwheel calendar show cn\n  tapwheel calendar show cn --json > cn.json",
		Args:    cobra.ExactArgs(1),
		RunE: reading(o, func(cmd *cobra.Command, client control.Client, args []string) (api.CalendarRequest, error) {
			return client.Calendar(cmd.Context(), args[0])
		}, printDates),
	})
}

func printDates(stored api.CalendarRequest) {
	if len(stored.Days) == 0 {
		fmt.Fprintf(os.Stderr, "calendar %s has no dates\n", stored.Name)
		return
	}
	rows := [][]string{{"FROM", "TO", "DAYS", "AS", "LABEL"}}
	for _, run := range schedule.NewCalendar(stored.Days).Runs() {
		days := strconv.Itoa(int(run.To-run.From) + 1)
		rows = append(rows, []string{formatDay(run.From), formatDay(run.To), days, string(run.As), cmp.Or(run.Label, unknown)})
	}
	printTable(rows)
}

// formatDay gives the form "Mon 2026-09-07".
func formatDay(date schedule.Date) string { return fmt.Sprintf("%.3s %s", date.Weekday(), date) }

func calendarDeleteCommand(o *options) *cobra.Command {
	return o.withChange(&cobra.Command{
		Use:   "delete NAME",
		Short: "Delete a calendar that nothing follows",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return o.delete(cmd, payload{"calendar": args[0]}, "calendar "+args[0])
		},
	})
}
