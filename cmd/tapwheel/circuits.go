package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/explain"
)

// planColumns is the width of a plan's bars.
const planColumns = 32

func circuitsCommand(o *options) *cobra.Command {
	return o.withJSON(&cobra.Command{
		Use:   "circuits",
		Short: "Show each circuit's load, and its next warm-ups",
		Long: `Show each circuit's load against its max_watts, and when its heaters are planned
to heat for their next opening. In a bar, # is heating and | is the opening.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			client, err := o.client()
			if err != nil {
				return err
			}
			circuits, err := client.Circuits(cmd.Context())
			if err != nil {
				return err
			}
			for _, c := range circuits {
				printWarnings(cmd, c.Warnings)
			}
			if o.json {
				return writeJSON(cmd.OutOrStdout(), circuits)
			}
			if len(circuits) == 0 {
				cmd.PrintErrln("there are no circuits; name one with `tapwheel device ID --circuit NAME`")
				return nil
			}
			return writeCircuits(cmd.OutOrStdout(), circuits)
		},
	})
}

func writeCircuits(w io.Writer, circuits []api.Circuit) error {
	rows := [][]string{{"CIRCUIT", "DEVICES", "WATTS", "LIMIT", "HEATING", "WAITING"}}
	for _, c := range circuits {
		limit := unknown
		if c.MaxWatts != nil {
			limit = strconv.Itoa(*c.MaxWatts)
		}
		rows = append(rows, []string{string(c.Name), strconv.Itoa(c.Devices), strconv.Itoa(c.Watts), limit, cmp.Or(listDevices(c.Heating), unknown), cmp.Or(listDevices(c.Waiting), unknown)})
	}
	err := writeTable(w, rows)
	for _, c := range circuits {
		if err == nil && len(c.Plan) > 0 {
			_, err = fmt.Fprintln(w)
			err = cmp.Or(err, writeTable(w, planRows(c)))
		}
	}
	return err
}

func planRows(c api.Circuit) [][]string {
	first, last := c.Plan[0].Opening, c.Plan[0].Opening
	for _, p := range c.Plan {
		for _, t := range [...]time.Time{cmp.Or(p.Start, p.Opening), cmp.Or(p.Hot, p.Opening), p.Opening} {
			if t.Before(first) {
				first = t
			} else if t.After(last) {
				last = t
			}
		}
	}
	column := func(t time.Time) int {
		return int(planColumns * t.Sub(first).Seconds() / max(1, last.Sub(first).Seconds()))
	}
	rows := [][]string{{string(c.Name), "WATTS", "", "PLAN"}}
	for _, p := range c.Plan {
		bar := make([]byte, planColumns+1)
		for i := range bar {
			if bar[i] = hourOff; !p.Start.IsZero() && column(p.Start) <= i && i < max(column(p.Hot), column(p.Start)+1) {
				bar[i] = hourOn
			}
		}
		bar[column(p.Opening)] = '|'
		rows = append(rows, []string{string(p.Device), strconv.Itoa(p.Watts), string(bar), describeWarmup(p)})
	}
	return rows
}

// describeWarmup gives such as "06:22-07:00 for Mon 2026-09-07 07:00".
func describeWarmup(p api.Warmup) string {
	opening := p.Opening.Format("Mon 2006-01-02 ") + clockText(p.Opening)
	if p.Start.IsZero() {
		return "LATE for " + opening + ": it draws more than its circuit allows"
	}
	text := fmt.Sprintf("%s-%s for %s", clockText(p.Start), clockText(p.Hot), opening)
	if p.Late {
		text += ", LATE by " + explain.Length(p.Hot.Sub(p.Opening)).String()
	}
	return text
}

func clockText(t time.Time) string { return strings.TrimSuffix(t.Format(time.TimeOnly), ":00") }
