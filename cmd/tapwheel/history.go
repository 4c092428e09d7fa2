package main

import (
	"bufio"
	"cmp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/control"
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
			return o.writeHistory(cmd, clientOf(cfg), query)
		},
	}
	cmd.Flags().IntVar(&query.Limit, "limit", 100, "show the latest `N` entries")
	cmd.Flags().StringVar(&from, "from", "", "show nothing before this `DATE`")
	return o.withJSON(cmd)
}

// writeHistory prints entries as they come, so that it holds few.
func (o *options) writeHistory(cmd *cobra.Command, client control.Client, query store.HistoryQuery) error {
	const alignedAtOnce = 1000
	out := bufio.NewWriter(stdout)
	var columns table
	rows, written := [][]string{{"AT", "DEVICE", "WHAT", "FROM", "DETAIL"}}, 0
	err := client.History(cmd.Context(), query, func(e store.Entry) (err error) {
		if written++; o.json {
			return writeJSON(out, e)
		}
		if len(rows) > alignedAtOnce {
			err, rows = columns.write(out, rows), rows[:0]
		}
		rows = append(rows, historyRow(e))
		return err
	})
	if err == nil && !o.json {
		err = columns.write(out, rows)
	}
	if err = cmp.Or(err, out.Flush()); err == nil && written == query.Limit {
		cmd.PrintErrf("these are the latest %d; --limit shows more\n", query.Limit)
	}
	return err
}

func historyRow(e store.Entry) []string {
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
	return []string{e.At.Format("Mon " + time.DateTime), cmp.Or(subject, unknown), what, from, detail}
}

func printable(r rune) rune {
	if devices.CheckLabel(string(r)) != nil {
		return ' '
	}
	return r
}
