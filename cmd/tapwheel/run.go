package main

import (
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/internal/config"
	"github.com/tapwheel/tapwheel/internal/daemon"
	"github.com/tapwheel/tapwheel/internal/demo"
	"github.com/tapwheel/tapwheel/internal/logging"
)

func runCommand(o *options) *cobra.Command {
	var asDemo, verbose bool
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run the gateway",
		Long:  "Run the gateway until SIGTERM or Ctrl-C. Stopping it switches nothing.\nSIGHUP makes it read its configuration again.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			load := config.LoadToRun
			if asDemo {
				load = config.Load
			}
			cfg, err := load(o.configFile)
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM)
			defer stop()
			hangups := make(chan os.Signal, 1)
			signal.Notify(hangups, syscall.SIGHUP)
			signal.Ignore(syscall.SIGPIPE) // the log's reader may go away
			level := slog.LevelInfo
			if verbose {
				level = slog.LevelDebug
			}
			log, flush := logging.New(cmd.ErrOrStderr(), level)
			defer flush()
			settings := daemon.Options{Config: cfg, Version: buildVersion(), Log: log, Hangups: hangups}
			if asDemo {
				return demo.Run(ctx, settings, cmd.OutOrStdout())
			}
			return daemon.Run(ctx, settings)
		},
	}
	cmd.Flags().BoolVar(&asDemo, "demo", false, "add simulated dispensers, on a throwaway database")
	cmd.Flags().BoolVar(&verbose, "verbose", false, "also log each change of a wanted state")
	return cmd
}
