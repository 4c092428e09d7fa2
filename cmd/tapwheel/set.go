package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/protocol"
)

func setCommand(o *options) *cobra.Command {
	return o.withChange(&cobra.Command{
		Use:   "set FILE",
		Short: "Give devices or groups their schedules",
		Long: `Apply the schedule in FILE, or on standard input if FILE is "-". It is the JSON
that MQTT takes: the long form, the short form, or {"items": [...]} for many.
A schedule replaces the device's previous one, and creates an unknown device.`,
		Example: `  echo '{"device": "lobby-1", "windows": [{"days": "mon-fri", "on": "07:00", "off": "18:00"}]}' | tapwheel set -`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			payload, err := readInput(cmd, args[0], protocol.MaxBytes)
			if err != nil {
				return err
			}
			return o.send(cmd, api.VerbSchedule, payload, describeSet)
		},
	})
}

func describeSet(outcome api.Outcome) {
	fmt.Fprintf(stdout, "%s changed, %s created\n", count(outcome.Changed, "schedule"), count(outcome.Created, "device"))
	describeDevice(outcome)
}
