package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/store"
)

func restoreCommand(o *options) *cobra.Command {
	return o.withJSON(&cobra.Command{
		Use:     "restore FILE",
		Short:   "Replace a stopped gateway's state with a backup",
		Long:    "Replace a stopped gateway's state with a backup. The file is checked first,\nand the database that it replaces is kept in the state folder.",
		Example: "  systemctl stop tapwheel\n  tapwheel restore site-1.db\n  systemctl start tapwheel",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := o.config()
			if err != nil {
				return err
			}
			restored, err := store.Restore(cfg.StateDir, args[0], time.Now())
			if errors.Is(err, store.ErrInUse) {
				return fmt.Errorf("a gateway is running on %s; stop it first, with `systemctl stop tapwheel` or Ctrl-C", cfg.StateDir)
			}
			if err != nil {
				return err
			}
			if o.json {
				return writeJSON(cmd.OutOrStdout(), struct {
					Devices int    `json:"devices"`
					Kept    string `json:"kept,omitempty"`
				}{restored.Devices, restored.Kept})
			}
			rows := [][]string{{"restored", args[0]}, {"devices", fmt.Sprint(restored.Devices)}}
			if restored.Kept != "" {
				rows = append(rows, []string{"previous state", restored.Kept})
			}
			return writeTable(cmd.OutOrStdout(), rows)
		},
	})
}
