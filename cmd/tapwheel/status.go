package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/control"
)

func statusCommand(o *options) *cobra.Command {
	return o.withJSON(&cobra.Command{
		Use:   "status [DEVICE]",
		Short: "Show what each device should be doing, and what it reports",
		Long: `Show the gateway and its devices, or one of them. WANTED is the state that the
gateway asks for, and REPORTED the one that the device last gave. "-" is none or unknown.`,
		Args: cobra.MaximumNArgs(1),
		RunE: reading(o, func(cmd *cobra.Command, client control.Client, args []string) (control.Status, error) {
			if len(args) == 0 {
				return client.Status(cmd.Context())
			}
			return client.DeviceStatus(cmd.Context(), args[0])
		}, printStatus),
	})
}

func printStatus(status control.Status) {
	g, link := status.Gateway, "online"
	if !g.Online {
		link = "not connected to its broker"
	}
	fmt.Fprintf(stdout, "gateway %s: %s, %s, %s\n", g.ID, link, count(g.Devices, "device"), g.Timezone)
	if status.Found > 0 {
		fmt.Fprintf(stdout, "%s waiting to be adopted; see `tapwheel found`\n", count(status.Found, "plug"))
	}
	printAlerts(g)
	if len(status.Devices) > 0 {
		printDevices(status.Devices...)
		printUnprotected(status.Devices)
	}
}

// printUnprotected explains the reasons in the BACKSTOP column.
func printUnprotected(statuses []api.DeviceStatus) {
	counts := map[api.Unprotected]int{}
	for _, s := range statuses {
		if s.Unprotected != nil {
			counts[*s.Unprotected]++
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(stdout, "%s would stay on without the gateway (%s): %s\n", count(counts[reason], "device"), reason, reason.Phrase())
	}
}

func backstopCell(s api.DeviceStatus) string {
	switch {
	case s.Backstop != nil:
		return formatInstant(*s.Backstop)
	case s.Unprotected != nil:
		return "none (" + string(*s.Unprotected) + ")"
	}
	return unknown
}

func printAlerts(g api.Status) {
	const shown = 20
	for _, a := range g.Alerts[:min(shown, len(g.Alerts))] {
		fmt.Fprintf(stdout, "ALERT %s, since %s: %s\n      %s\n", a.Kind, formatInstant(a.Since), a.Message, a.Remedy)
	}
	total := 0
	for _, n := range g.AlertCounts {
		total += n
	}
	if total > shown {
		fmt.Fprintf(stdout, "and %s; --json lists more\n", count(total-shown, "more alert"))
	}
}

// column is one column of the table of devices. An optional one is left out
// if no device has a value in it.
type column struct {
	title    string
	optional bool
	cell     func(api.DeviceStatus) string
}

var columns = []column{
	{"DEVICE", false, func(s api.DeviceStatus) string { return string(s.Device) }},
	{"NAME", true, func(s api.DeviceStatus) string { return cellOf(s.Name) }},
	{"GROUP", true, func(s api.DeviceStatus) string { return cellOf(s.Group) }},
	{"WANTED", false, func(s api.DeviceStatus) string { return stateCell(s.Wanted) }},
	{"REASON", false, func(s api.DeviceStatus) string { return string(s.Reason) }},
	{"REPORTED", false, func(s api.DeviceStatus) string { return stateCell(s.Reported) }},
	{"CONFIRMED", false, func(s api.DeviceStatus) string { return yesNo(s.Confirmed) }},
	{"ONLINE", false, onlineCell},
	{"POWER", true, powerCell},
	{"REVISION", false, revisionCell},
	{"NEXT", false, nextCell},
	{"BACKSTOP", true, backstopCell},
	{"NOTE", true, func(s api.DeviceStatus) string { return cellOf(s.Note) }},
}

func printDevices(statuses ...api.DeviceStatus) {
	rows := make([][]string, 1+len(statuses))
	for _, c := range columns {
		if c.optional && !slices.ContainsFunc(statuses, func(s api.DeviceStatus) bool { return c.cell(s) != unknown }) {
			continue
		}
		rows[0] = append(rows[0], c.title)
		for i, s := range statuses {
			rows[i+1] = append(rows[i+1], c.cell(s))
		}
	}
	printTable(rows)
}

func cellOf[T any](value *T) string {
	if value == nil {
		return unknown
	}
	return fmt.Sprint(*value)
}

func onlineCell(s api.DeviceStatus) string {
	if s.Online == nil {
		return unknown
	}
	return yesNo(*s.Online)
}

func powerCell(s api.DeviceStatus) string {
	if !s.Power.Known {
		return unknown
	}
	return fmt.Sprintf("%.0f W", s.Power.Value)
}

func revisionCell(s api.DeviceStatus) string {
	if s.Modified {
		return cellOf(s.Revision) + " (modified)"
	}
	return cellOf(s.Revision)
}

func nextCell(s api.DeviceStatus) string {
	switch {
	case s.Starts != nil:
		return "starts " + formatInstant(*s.Starts)
	case s.Next != nil:
		return s.Next.State.String() + " " + formatInstant(s.Next.At)
	}
	return unknown
}

func stateCell(state devices.State) string {
	if state == devices.None {
		return unknown
	}
	return state.String()
}
