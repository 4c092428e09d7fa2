package main

import (
	"encoding/json"

	"github.com/spf13/cobra"
)

func getCommand(o *options) *cobra.Command {
	return o.withJSON(&cobra.Command{
		Use:   "get DEVICE",
		Short: "Print a device's schedule",
		Long: `Print a device's schedule as JSON that "tapwheel set" takes back; --json puts it
on one line. If you edit a schedule that has a revision, raise or remove that too.`,
		Example: "  tapwheel get lobby-1 > lobby-1.json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			client, err := o.client()
			if err != nil {
				return err
			}
			stored, err := client.Schedule(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			encoder := json.NewEncoder(cmd.OutOrStdout())
			if !o.json {
				encoder.SetIndent("", "  ")
			}
			return encoder.Encode(stored)
		},
	})
}
