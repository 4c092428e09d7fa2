package main

import (
	"cmp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

func historyCommand(o *options) *cobra.Command {
	var query store.HistoryQuery
	var from string
	cmd := &cobra.Command{
		Use:   "history [DEVICE]",
		Short: "List changes, commands, confirmations, presses and alerts",
		Long: `List what happened, oldest first. A device's history includes that of its groups and
of the whole site. --json prints one entry a line.`,
		Example: "  tapwheel history lobby-1\n  tapwheel history --from 2026-09-01 --limit 1000",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if query.Limit < 1 {
				return usagef("--limit must be 1 or more")
			}
			cfg, err := o.located()
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("from") {
				date, err := schedule.ParseDate(from)
				if err != nil {
					return usagef("--from: %w", err)
				}
				query.Since = date.At(0, cfg.Zone)
			}
			if len(args) == 1 {
				query.Device = devices.ID(args[0])
			}
			entries, err := clientOf(cfg).History(cmd.Context(), query)
			if err != nil {
				return err
			}
			if len(entries) == query.Limit {
				cmd.PrintErrf("these are the latest %d; --limit shows more\n", query.Limit)
			}
			return o.writeHistory(cmd, entries)
		},
	}
	cmd.Flags().IntVar(&query.Limit, "limit", 100, "show the latest `N` entries")
	cmd.Flags().StringVar(&from, "from", "", "show nothing before this `DATE`")
	return o.withJSON(cmd)
}

func (o *options) writeHistory(cmd *cobra.Command, entries []store.Entry) error {
	if o.json {
		for _, entry := range entries {
			if err := writeJSON(cmd.OutOrStdout(), entry); err != nil {
				return err
			}
		}
		return nil
	}
	rows := [][]string{{"AT", "DEVICE", "WHAT", "FROM", "DETAIL"}}
	for _, e := range entries {
		subject, what := string(e.Device), string(e.Kind)
		if e.Group != "" {
			subject = "group " + string(e.Group)
		}
		if e.State != devices.None {
			what += " " + e.State.String()
		} else if e.Kind == api.EntryOverride {
			what += " auto"
		}
		// An alert's detail may hold a broker's or a device's own text.
		detail := strings.Map(printable, cmp.Or(e.Detail.String(), string(e.Reason), unknown))
		from := cmp.Or(string(e.Source), unknown)
		if e.By != "" {
			from += " (" + e.By + ")"
		}
		rows = append(rows, []string{e.At.Format("Mon " + time.DateTime), cmp.Or(subject, unknown), what, from, detail})
	}
	return writeTable(cmd.OutOrStdout(), rows)
}

func printable(r rune) rune {
	if devices.CheckLabel(string(r)) != nil {
		return ' '
	}
	return r
}
