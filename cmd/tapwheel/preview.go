package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/schedule"
)

const maxPreviewDays = 3660

type preview struct {
	*options
	device, from, timezone string
	days                   int
}

func previewCommand(o *options) *cobra.Command {
	p := preview{options: o}
	cmd := &cobra.Command{
		Use:   "preview {FILE | --device ID}",
		Short: "List when a schedule switches",
		Long: `List every change that a schedule makes from the start of a date, in its own zone.
FILE ("-" for standard input) needs no gateway; --device asks the running one.`,
		Example: "  tapwheel preview lobby-1.json --from 2026-09-01 --days 7\n  tapwheel preview --device lobby-1",
		Args:    cobra.MaximumNArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return p.run(cmd, args) },
	}
	flags := cmd.Flags()
	flags.StringVar(&p.device, "device", "", "preview the stored schedule of the device with this `ID`")
	flags.StringVar(&p.from, "from", "", "first `DATE`, such as 2026-09-01 (default today)")
	flags.IntVar(&p.days, "days", 7, "list `N` days")
	flags.StringVar(&p.timezone, "timezone", "", "`ZONE` for a schedule that names none (default the gateway's)")
	return o.withJSON(cmd)
}

func (p preview) run(cmd *cobra.Command, args []string) error {
	if (len(args) == 1) == (p.device != "") {
		return usagef("give either a FILE or --device")
	}
	if p.days < 1 || p.days > maxPreviewDays {
		return usagef("--days must be from 1 to %d", maxPreviewDays)
	}
	first, err := schedule.ParseDate(p.from)
	if p.from != "" && err != nil {
		return usagef("--from: %w", err)
	}
	if _, err := schedule.LoadZone(p.timezone); p.timezone != "" && err != nil {
		return usagef("--timezone: %w", err)
	}

	s, err := p.schedule(cmd, args)
	if err != nil {
		return err
	}
	if !s.Enabled {
		cmd.PrintErrln("the schedule is disabled, so it switches nothing")
		return nil
	}
	zone, err := p.zone(cmd, s)
	if err != nil {
		return err
	}
	if p.from == "" {
		first = schedule.DateOf(time.Now(), zone)
	}
	return p.write(cmd, schedule.Timetable{Windows: s.Windows, Zone: zone}, first)
}

func (p preview) schedule(cmd *cobra.Command, args []string) (none protocol.Schedule, err error) {
	if p.device != "" {
		client, err := p.client()
		if err != nil {
			return none, err
		}
		return client.Schedule(cmd.Context(), p.device)
	}
	payload, err := readRequest(cmd, args[0])
	if err != nil {
		return none, err
	}
	request, refusal := protocol.Parse(gateway.VerbSchedule, payload)
	if refusal != nil {
		return none, refused(refusal)
	}
	if len(request.Changes) != 1 {
		return none, fmt.Errorf("items: has %s; preview one at a time", count(len(request.Changes), "schedule"))
	}
	return protocol.FormatSchedule(request.Changes[0].(gateway.SetSchedule)), nil
}

// zone gives the schedule's own zone, else the flag's, else the gateway's.
func (p preview) zone(cmd *cobra.Command, s protocol.Schedule) (*time.Location, error) {
	switch {
	case s.Timezone != "":
		if p.timezone != "" && p.timezone != s.Timezone {
			cmd.PrintErrf("the schedule names its own zone, %s, so --timezone does not apply\n", s.Timezone)
		}
		return schedule.LoadZone(s.Timezone)
	case p.timezone != "":
		return schedule.LoadZone(p.timezone)
	}
	cfg, err := p.config()
	if err != nil {
		return nil, err
	}
	if p.device == "" {
		return cfg.Zone, nil
	}
	status, err := clientOf(cfg).DeviceStatus(cmd.Context(), p.device)
	if err != nil {
		return nil, err
	}
	return time.LoadLocation(status.Gateway.Timezone)
}

func (p preview) write(cmd *cobra.Command, timetable schedule.Timetable, first schedule.Date) error {
	from, to := first.At(0, timetable.Zone), (first+schedule.Date(p.days)).At(0, timetable.Zone)
	rows := [][]string{{"STATE", "AT"}}
	for edge := range timetable.Edges(from, to) {
		state := devices.StateOf(edge.On)
		if !p.json {
			rows = append(rows, []string{state.String(), formatInstant(edge.At)})
		} else if err := writeJSON(cmd.OutOrStdout(), gateway.Edge{At: edge.At, State: state}); err != nil {
			return err
		}
	}
	if p.json {
		return nil
	}
	if len(rows) == 1 {
		on, _ := timetable.At(from)
		cmd.PrintErrf("no changes: the device stays %s\n", devices.StateOf(on))
		return nil
	}
	return writeTable(cmd.OutOrStdout(), rows)
}
