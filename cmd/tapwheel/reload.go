package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func reloadCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use:   "reload",
		Short: "Apply a changed configuration without a restart",
		Long: `Make the running gateway read its configuration again, as SIGHUP does. It takes new
logins, certificates, profiles, circuits, calendars, notifications, and retry, button and backstop settings.
If the file is bad, or changes anything else, the old settings stay.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			client, err := o.client()
			if err != nil {
				return fmt.Errorf("%w; the old settings stay", err)
			}
			if err := client.Reload(cmd.Context()); err != nil {
				return err
			}
			cmd.PrintErrln("reloaded the configuration")
			return nil
		},
	}
}
