package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/control"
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
		RunE: reading(o, func(cmd *cobra.Command, client control.Client, _ []string) ([]api.Circuit, error) {
			circuits, err := client.Circuits(cmd.Context())
			for _, c := range circuits {
				printWarnings(cmd, c.Warnings)
			}
			return circuits, err
		}, printCircuits),
	})
}

func printCircuits(circuits []api.Circuit) {
	if len(circuits) == 0 {
		fmt.Fprintln(os.Stderr, "there are no circuits; name one with `tapwheel device ID --circuit NAME`")
		return
	}
	rows := [][]string{{"CIRCUIT", "DEVICES", "WATTS", "LIMIT", "HEATING", "WAITING"}}
	for _, c := range circuits {
		rows = append(rows, []string{string(c.Name), strconv.Itoa(c.Devices), strconv.Itoa(c.Watts), cellOf(c.MaxWatts), cmp.Or(listDevices(c.Heating), unknown), cmp.Or(listDevices(c.Waiting), unknown)})
	}
	printTable(rows)
	for _, c := range circuits {
		if len(c.Plan) > 0 {
			fmt.Fprintln(stdout)
			printTable(planRows(c))
		}
	}
}

func planRows(c api.Circuit) [][]string {
	var times []time.Time
	for _, p := range c.Plan {
		times = append(times, cmp.Or(p.Start, p.Opening), cmp.Or(p.Hot, p.Opening), p.Opening)
	}
	first, last := slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare)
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
