package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/gateway/api"
)

func deleteCommand(o *options) *cobra.Command {
	var what target
	var only string
	cmd := &cobra.Command{
		Use:     "delete {DEVICE | --group GROUP}",
		Short:   "Delete a device, or a schedule",
		Long:    "Delete a device and its schedule. If the gateway had it on, it is switched off.",
		Example: "  tapwheel delete lobby-1\n  tapwheel delete lobby-1 --only schedule\n  tapwheel delete --group classrooms",
		RunE: func(cmd *cobra.Command, _ []string) error {
			request, deleted := what.payload(), what.String()
			if cmd.Flags().Changed("only") {
				if request["only"] = only; only != "schedule" {
					return usagef(`--only takes "schedule", not %q`, only)
				}
			}
			if only != "" || what.isGroup {
				deleted = "the schedule of " + deleted
			}
			return o.delete(cmd, request, deleted)
		},
	}
	cmd.Flags().StringVar(&only, "only", "", "delete only the `schedule`, so that the device follows its group's")
	return o.withChange(what.takenBy(cmd, "delete the group's schedule; its devices stay"))
}

// delete sends a request, and says what it deleted.
func (o *options) delete(cmd *cobra.Command, request payload, deleted string) error {
	return o.send(cmd, api.VerbDelete, request.encode(), func(outcome api.Outcome) {
		if outcome.Changed == 0 {
			deleted = "nothing"
		}
		fmt.Fprintln(stdout, "deleted", deleted)
	})
}
