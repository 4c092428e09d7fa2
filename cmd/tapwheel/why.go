package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/control"
	"github.com/tapwheel/tapwheel/internal/explain"
)

func whyCommand(o *options) *cobra.Command {
	return o.withJSON(&cobra.Command{
		Use:   "why DEVICE",
		Short: "Explain why a device is on or off",
		Long:  "Say what is wanted, which rule decided it, what the device last said, and what happens next.",
		Args:  cobra.ExactArgs(1),
		RunE: reading(o, func(cmd *cobra.Command, client control.Client, args []string) (api.Explanation, error) {
			return client.Why(cmd.Context(), args[0])
		}, printWhy),
	})
}

func printWhy(y api.Explanation) {
	name := string(y.Status.Device)
	if y.Status.Name != nil {
		name += " (" + *y.Status.Name + ")"
	}
	headline := name + " should be " + y.Status.Wanted.String() + "."
	if y.Status.Wanted == devices.None {
		headline = name + " is left as it is."
	}
	var rows [][]string
	for _, line := range explain.Why(y, explain.Terminal) {
		rows = append(rows, []string{line.Label.String() + ":", line.Text.String()})
	}
	fmt.Fprintln(stdout, headline)
	printTable(rows)
}
