package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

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
		RunE: func(cmd *cobra.Command, args []string) error {
			client, err := o.client()
			if err != nil {
				return err
			}
			var status control.Status
			if len(args) == 0 {
				status, err = client.Status(cmd.Context())
			} else {
				status, err = client.DeviceStatus(cmd.Context(), args[0])
			}
			if err != nil {
				return err
			}
			if o.json {
				return writeJSON(cmd.OutOrStdout(), status)
			}
			return writeStatus(cmd.OutOrStdout(), status)
		},
	})
}

func writeStatus(w io.Writer, status control.Status) error {
	g, link := status.Gateway, "online"
	if !g.Online {
		link = "not connected to its broker"
	}
	_, err := fmt.Fprintf(w, "gateway %s: %s, %s, %s\n", g.ID, link, count(g.Devices, "device"), g.Timezone)
	if err == nil {
		err = errors.Join(writeWaiting(w, status.Found), writeAlerts(w, g))
	}
	if err != nil || len(status.Devices) == 0 {
		return err
	}
	if err := writeDevices(w, status.Devices...); err != nil {
		return err
	}
	return writeUnprotected(w, status.Devices)
}

// writeUnprotected explains the reasons in the BACKSTOP column.
func writeUnprotected(w io.Writer, statuses []api.DeviceStatus) error {
	counts := map[api.Unprotected]int{}
	for _, s := range statuses {
		if s.Unprotected != nil {
			counts[*s.Unprotected]++
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		if _, err := fmt.Fprintf(w, "%s would stay on without the gateway (%s): %s\n", count(counts[reason], "device"), reason, reason.Phrase()); err != nil {
			return err
		}
	}
	return nil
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

func writeAlerts(w io.Writer, g api.Status) error {
	const shown = 20
	var text strings.Builder
	for _, a := range g.Alerts[:min(shown, len(g.Alerts))] {
		fmt.Fprintf(&text, "ALERT %s, since %s: %s\n      %s\n", a.Kind, formatInstant(a.Since), a.Message, a.Remedy)
	}
	total := 0
	for _, n := range g.AlertCounts {
		total += n
	}
	if total > shown {
		fmt.Fprintf(&text, "and %s; --json lists more\n", count(total-shown, "more alert"))
	}
	_, err := io.WriteString(w, text.String())
	return err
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

func writeDevices(w io.Writer, statuses ...api.DeviceStatus) error {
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
	return writeTable(w, rows)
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
