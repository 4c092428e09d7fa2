package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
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
		err = writeAlerts(w, g)
	}
	if err != nil || len(status.Devices) == 0 {
		return err
	}
	return writeDevices(w, status.Devices...)
}

func writeAlerts(w io.Writer, g gateway.Status) error {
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

func writeDevices(w io.Writer, statuses ...gateway.DeviceStatus) error {
	rows := [][]string{{"DEVICE", "WANTED", "REASON", "REPORTED", "CONFIRMED", "ONLINE", "REVISION", "NEXT"}}
	for _, s := range statuses {
		online, revision, next := unknown, unknown, unknown
		if s.Online != nil {
			online = yesNo(*s.Online)
		}
		if s.Revision != nil {
			revision = strconv.FormatInt(*s.Revision, 10)
		}
		if s.Modified {
			revision += " (modified)"
		}
		if s.Next != nil {
			next = s.Next.State.String() + " " + formatInstant(s.Next.At)
		}
		rows = append(rows, []string{
			string(s.Device), stateCell(s.Wanted), string(s.Reason), stateCell(s.Reported), yesNo(s.Confirmed), online, revision, next,
		})
	}
	return writeTable(w, rows)
}

func stateCell(state devices.State) string {
	if state == devices.None {
		return unknown
	}
	return state.String()
}
