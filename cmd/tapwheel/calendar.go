package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/gateway/api"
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
		RunE: func(cmd *cobra.Command, _ []string) error {
			client, err := o.client()
			if err != nil {
				return err
			}
			calendars, err := client.Calendars(cmd.Context())
			switch {
			case err != nil:
				return err
			case o.json:
				return writeJSON(cmd.OutOrStdout(), calendars)
			case len(calendars) == 0:
				cmd.PrintErrln("no calendars; add one with `tapwheel calendar import`")
				return nil
			}
			rows := [][]string{{"CALENDAR", "ENTRIES", "LAST DATE", "DEVICES"}}
			for _, c := range calendars {
				last := unknown
				if c.Last != nil {
					last = c.Last.String()
				}
				rows = append(rows, []string{string(c.Name), strconv.Itoa(c.Entries), last, strconv.Itoa(c.Devices)})
			}
			return writeTable(cmd.OutOrStdout(), rows)
		},
	})
}

func calendarShowCommand(o *options) *cobra.Command {
	return o.withJSON(&cobra.Command{
		Use:   "show NAME",
		Short: "Print a calendar's dates",
		Long: `Print what a calendar says of each date that it names, in order of date.
--json prints its entries as they are stored, which "calendar import" reads back.`,
		Example: "  tapwheel calendar show cn\n  tapwheel calendar show cn --json > cn.json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			client, err := o.client()
			if err != nil {
				return err
			}
			stored, err := client.Calendar(cmd.Context(), args[0])
			switch {
			case err != nil:
				return err
			case o.json:
				return writeJSON(cmd.OutOrStdout(), stored)
			case len(stored.Days) == 0:
				cmd.PrintErrf("calendar %s has no dates\n", stored.Name)
				return nil
			}
			rows := [][]string{{"FROM", "TO", "DAYS", "AS", "LABEL"}}
			for _, run := range schedule.NewCalendar(stored.Days).Runs() {
				days := strconv.Itoa(int(run.To-run.From) + 1)
				rows = append(rows, []string{formatDay(run.From), formatDay(run.To), days, string(run.As), cmp.Or(run.Label, unknown)})
			}
			return writeTable(cmd.OutOrStdout(), rows)
		},
	})
}

// formatDay gives the form "Mon 2026-09-07".
func formatDay(date schedule.Date) string { return fmt.Sprintf("%.3s %s", date.Weekday(), date) }

func calendarDeleteCommand(o *options) *cobra.Command {
	return o.withChange(&cobra.Command{
		Use:   "delete NAME",
		Short: "Delete a calendar that nothing follows",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return o.send(cmd, api.VerbDelete, payload{"calendar": args[0]}.encode(), func(w io.Writer, outcome api.Outcome) error {
				deleted := "calendar " + args[0]
				if outcome.Changed == 0 {
					deleted = "nothing"
				}
				_, err := fmt.Fprintln(w, "deleted", deleted)
				return err
			})
		},
	})
}
