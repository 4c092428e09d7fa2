package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/internal/service"
	"github.com/tapwheel/tapwheel/schedule"
)

// writeWarmups follows the bars with when a device heats, which only its gateway can know.
func (p preview) writeWarmups(cmd *cobra.Command, w io.Writer, s schedule.Schedule, first schedule.Date) error {
	if p.device == "" || len(p.calendars) > 0 {
		if s.Ready {
			cmd.PrintErrln("with ready, a device starts before each window, to be hot when it opens; preview --device alone shows when")
		}
		return nil
	}
	client, err := p.client()
	if err != nil {
		return err
	}
	warmups, err := client.Warmups(cmd.Context(), p.device, first, p.days)
	if err != nil {
		return err
	}
	for _, warmup := range warmups {
		fmt.Fprintln(w, "heats", describeWarmup(warmup))
	}
	if len(warmups) > 0 && p.days > service.MaxWarmupDays {
		cmd.PrintErrf("warm-ups are shown for the first %d days\n", service.MaxWarmupDays)
	}
	return nil
}
