package main

import (
	"io"

	"github.com/spf13/cobra"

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
	texts := map[string]*string{
		"name":    flags.String("name", "", "a `NAME` for people"),
		"group":   flags.String("group", "", "the `GROUP` that it belongs to"),
		"circuit": flags.String("circuit", "", "its `CIRCUIT`, on which devices start one at a time"),
		"profile": flags.String("profile", "", "its `KIND`: native, tasmota, shelly1, shelly2, zigbee2mqtt, esphome, or the site's own"),
		"topic":   flags.String("topic", "", "the `TOPIC` that is set on the plug"),
	}
	watts := flags.Int("watts", 0, "its rated power, in `WATTS`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request := payload{"device": args[0]}
		for key, text := range texts {
			if flags.Changed(key) {
				request[key] = *text
			}
		}
		if flags.Changed("watts") {
			request["watts"] = *watts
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
