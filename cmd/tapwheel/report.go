package main

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/config"
	"github.com/tapwheel/tapwheel/internal/report"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

func reportCommand(o *options) *cobra.Command {
	var from, to string
	var asCSV bool
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Sum hours on and energy, by device and group",
		Long: `Sum what the devices reported, from the start of one date to the end of another, or to now.
Hours are unknown while a device, its broker or the gateway was away, or the clock was not trusted.
Metered kWh come from a device's counter. Estimated kWh are hours on times rated watts, for a
device with no counter; a thermostat makes the true figure lower.`,
		Example: "  tapwheel report --from 2026-09-01 --to 2026-09-30\n  tapwheel report --csv > energy.csv",
		Args:    cobra.NoArgs,
		RunE: using(o.located, func(cmd *cobra.Command, cfg *config.Config, _ []string) error {
			last, err := schedule.ParseDate(cmp.Or(to, time.Now().In(cfg.Zone).Format(time.DateOnly)))
			if err != nil {
				return usagef("--to: %w", err)
			}
			first, err := schedule.ParseDate(cmp.Or(from, (last - 6).String()))
			switch {
			case err != nil:
				return usagef("--from: %w", err)
			case first > last:
				return usagef("--from is after --to, which is %s", last)
			case asCSV && o.json:
				return usagef("give only one of --csv and --json")
			}
			usage, err := clientOf(cfg).Report(cmd.Context(), first, last)
			switch {
			case err != nil:
				return err
			case o.json:
				return writeJSON(stdout, usage)
			case asCSV:
				return report.WriteCSV(stdout, usage, words.English)
			}
			cmd.PrintErrf("%s to %s\n", first, last)
			return writeTable(stdout, reportTable(usage))
		}),
	}
	cmd.Flags().StringVar(&from, "from", "", "first `DATE` (default a week up to --to)")
	cmd.Flags().StringVar(&to, "to", "", "last `DATE` (default today)")
	cmd.Flags().BoolVar(&asCSV, "csv", false, "print CSV, a row a device")
	return o.withJSON(cmd)
}

func reportTable(usage api.Usage) [][]string {
	rows := [][]string{{"GROUP", "DEVICE", "HOURS ON", "HOURS OFF", "UNKNOWN", "METERED kWh", "ESTIMATED kWh"}}
	add := func(group, device string, use api.Use) {
		rows = append(rows, append([]string{cmp.Or(group, unknown), device}, report.Figures(use, 1, unknown)...))
	}
	lines := usage.Devices
	for _, group := range usage.Groups {
		for _, d := range lines[:group.Devices] {
			add(string(d.Group), string(d.Device), d.Use)
		}
		if lines = lines[group.Devices:]; group.Group != "" {
			add(string(group.Group), "("+count(group.Devices, "device")+")", group.Use)
		}
	}
	add("(all)", "("+count(len(usage.Devices), "device")+")", usage.Total)
	return rows
}
