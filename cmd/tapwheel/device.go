package main

import (
	"encoding/json"
	"io"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
)

func deviceCommand(o *options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "device DEVICE",
		Short: "Add a device, or change what it is and where",
		Long:  `Add a device or change it. A flag that is left out keeps its value, and "" clears it.`,
		Example: `  tapwheel device lobby-1 --profile tasmota --topic tasmota_A1B2C3
  tapwheel device lobby-1 --name "Lobby, east door" --circuit east --watts 1500`,
		Args: cobra.ExactArgs(1),
	}
	flags := cmd.Flags()
	for _, field := range devices.Fields {
		flags.String(string(field.Key), "", field.Help)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request := payload{"device": args[0]}
		for _, field := range devices.Fields {
			flag := flags.Lookup(string(field.Key))
			switch text := flag.Value.String(); {
			case !flag.Changed:
			case field.Number && json.Valid([]byte(text)):
				request[flag.Name] = json.RawMessage(text)
			default:
				request[flag.Name] = text
			}
		}
		return o.send(cmd, api.VerbDevice, request.encode(), describeDevice)
	}
	return o.withChange(cmd)
}

func describeDevice(w io.Writer, outcome api.Outcome) error {
	if outcome.Status == nil {
		return nil
	}
	return writeDevices(w, *outcome.Status)
}
