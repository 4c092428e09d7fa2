package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/config"
	"github.com/tapwheel/tapwheel/store"
)

func restoreCommand(o *options) *cobra.Command {
	return o.withJSON(&cobra.Command{
		Use:   "restore FILE",
		Short: "Replace a stopped gateway's state with a backup",
		Long: `Replace a stopped gateway's state with a backup. The file is checked first, and the
database that it replaces is kept in the state folder. That database's locks, faults,
holds and offs are carried over, and whatever it may have left on is switched off.`,
		Example: "  systemctl stop tapwheel\n  tapwheel restore site-1.db\n  systemctl start tapwheel",
		Args:    cobra.ExactArgs(1),
		RunE: using(o.config, func(cmd *cobra.Command, cfg *config.Config, args []string) error {
			restored, err := store.Restore(cfg.StateDir, args[0], time.Now())
			if errors.Is(err, store.ErrInUse) {
				return fmt.Errorf("a gateway is running on %s; stop it first, with `systemctl stop tapwheel` or Ctrl-C", cfg.StateDir)
			}
			if err != nil {
				return err
			}
			warnings := restoreWarnings(restored)
			printWarnings(cmd, warnings)
			if o.json {
				return writeJSON(stdout, struct {
					Devices  int           `json:"devices"`
					Kept     string        `json:"kept,omitempty"`
					Carried  store.Carried `json:"carried"`
					Warnings []api.Warning `json:"warnings,omitempty"`
				}{restored.Devices, restored.Kept, restored.Carried, warnings})
			}
			return writeTable(stdout, restoreRows(args[0], restored))
		}),
	})
}

func restoreWarnings(restored store.Restored) (warnings []api.Warning) {
	if restored.Damage != nil {
		warnings = append(warnings, api.Warning{Code: "damaged", Message: "in the backup, " + restored.Damage.Error()})
	}
	if restored.Unread != nil {
		warnings = append(warnings, api.Warning{Code: "not_carried", Message: fmt.Sprintf(
			"locks, faults and owed offs could NOT all be carried over from the previous state: %v. "+
				"Before you start the gateway, unplug whatever is under repair or was added since the backup", restored.Unread)})
	}
	return warnings
}

func restoreRows(file string, restored store.Restored) [][]string {
	rows := [][]string{{"restored", file}, {"devices", fmt.Sprint(restored.Devices)}}
	if restored.Kept == "" {
		return append(rows, []string{"carried over", "nothing, as there was no previous state"})
	}
	rows = append(rows, []string{"previous state", restored.Kept})
	c, before := restored.Carried, len(rows)
	for _, kind := range []struct {
		title string
		ids   []devices.ID
	}{
		{"locks carried over", c.Locks}, {"faults carried over", c.Faults}, {"holds carried over", c.Holds}, {"offs carried over", c.Offs},
		{"kept with no schedule", c.Added}, {"will be sent off", c.Owed},
	} {
		if len(kind.ids) > 0 {
			rows = append(rows, []string{kind.title, listDevices(kind.ids)})
		}
	}
	if len(rows) == before {
		rows = append(rows, []string{"carried over", "nothing"})
	}
	return rows
}
