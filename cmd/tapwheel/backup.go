package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/store"
)

func backupCommand(o *options) *cobra.Command {
	return o.withJSON(&cobra.Command{
		Use:     "backup FILE",
		Short:   "Save the gateway's state in one file",
		Long:    "Save the state of a running or stopped gateway in one checked file.\nFILE may be an earlier backup, which is replaced.",
		Example: "  tapwheel backup site-1.db",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file := args[0]
			if file == "" || file == "-" {
				return usagef("give the name of a file to write, such as site-1.db")
			}
			cfg, err := o.located()
			if err != nil {
				return err
			}
			err = store.BackupStopped(cfg.StateDir, file)
			if errors.Is(err, store.ErrInUse) {
				err = clientOf(cfg).Backup(cmd.Context(), func(content io.Reader) error { return store.SaveBackup(file, content) })
			}
			if err != nil {
				return err
			}
			saved, err := os.Stat(file)
			if err != nil {
				return err
			}
			if o.json {
				return writeJSON(stdout, struct {
					File  string `json:"file"`
					Bytes int64  `json:"bytes"`
				}{file, saved.Size()})
			}
			_, err = fmt.Fprintf(stdout, "saved %s (%d KiB)\n", file, saved.Size()>>10)
			return err
		},
	})
}
