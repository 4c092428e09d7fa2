package main

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/control"
)

func getCommand(o *options) *cobra.Command {
	var what target
	return o.withJSON(what.takenBy(&cobra.Command{
		Use:   "get {DEVICE | --group GROUP}",
		Short: "Print a schedule",
		Long: `Print the schedule that a device follows, as JSON that "tapwheel set" takes back; --json
puts it on one line. If you edit a schedule that has a revision, raise or remove that too.
Its if_match makes "set" refuse the file once the device or group has changed; remove that to apply it anyway.
A device with no schedule of its own gives a copy of its group's; setting that changes only the device.`,
		Example: "  tapwheel get lobby-1 > lobby-1.json",
		RunE: using(o.client, func(cmd *cobra.Command, client control.Client, _ []string) error {
			get := client.Schedule
			if what.isGroup {
				get = client.GroupSchedule
			}
			stored, err := get(cmd.Context(), what.name)
			if err != nil {
				return err
			}
			if !what.isGroup && stored.Group != "" {
				cmd.PrintErrf("%s has no schedule of its own; this is a copy of group %s's\n", what.name, stored.Group)
				stored.Device, stored.Group, stored.Revision = devices.ID(what.name), "", nil
			}
			encoder := json.NewEncoder(stdout)
			if !o.json {
				encoder.SetIndent("", "  ")
			}
			return encoder.Encode(stored)
		}),
	}, "print the group's schedule"))
}
