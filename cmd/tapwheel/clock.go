package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/internal/config"
)

func clockCommand(o *options) *cobra.Command {
	return group("clock", "Settle doubts about the system clock", &cobra.Command{
		Use:   "trust",
		Short: "Tell the gateway that the clock is right",
		Long: `Tell the gateway that the clock is right, so that schedules run again. Check it
with "date" first. Setting the clock, or a time server's answer, has the same effect.`,
		Args: cobra.NoArgs,
		RunE: using(o.located, func(cmd *cobra.Command, cfg *config.Config, _ []string) error {
			err := clientOf(cfg).TrustClock(cmd.Context())
			if err == nil {
				cmd.PrintErrln("the clock is trusted; it reads", formatInstant(time.Now().In(cfg.Zone)))
			}
			return err
		}),
	})
}
