package main

import (
	"encoding/json"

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
	described := detailFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return o.send(cmd, api.VerbDevice, described(args[0]).encode(), describeDevice)
	}
	return o.withChange(cmd)
}

// detailFlags adds a flag for each detail, and gives the function that makes a request of those that were set.
func detailFlags(cmd *cobra.Command) func(device string) payload {
	flags := cmd.Flags()
	for _, field := range devices.Fields {
		flags.String(string(field.Key), "", field.Help)
	}
	return func(device string) payload {
		request := payload{"device": device}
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
		return request
	}
}

func describeDevice(outcome api.Outcome) {
	if outcome.Status != nil {
		printDevices(*outcome.Status)
	}
}
