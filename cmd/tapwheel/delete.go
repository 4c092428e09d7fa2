package main

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/internal/protocol"
)

func deleteCommand(o *options) *cobra.Command {
	var request protocol.Delete
	cmd := &cobra.Command{
		Use:     "delete DEVICE",
		Short:   "Delete a device, or only its schedule",
		Long:    "Delete a device and its schedule. If the gateway had it on, it is switched off.",
		Example: "  tapwheel delete lobby-1\n  tapwheel delete lobby-1 --only schedule",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			deleted := args[0]
			if cmd.Flags().Changed("only") {
				if request.Only != "schedule" {
					return usagef(`--only takes "schedule", not %q`, request.Only)
				}
				deleted = "the schedule of " + deleted
			}
			request.Device = args[0]
			payload, err := json.Marshal(request)
			if err != nil {
				return err
			}
			return o.send(cmd, gateway.VerbDelete, payload, func(w io.Writer, outcome gateway.Outcome) error {
				if outcome.Changed == 0 {
					deleted = "nothing"
				}
				_, err := fmt.Fprintln(w, "deleted", deleted)
				return err
			})
		},
	}
	cmd.Flags().StringVar(&request.Only, "only", "", "delete only the `schedule`, and keep the device")
	return o.withJSON(cmd)
}
