package main

import (
	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/internal/config"
	"github.com/tapwheel/tapwheel/internal/control"
)

// options holds the flags that subcommands share.
type options struct {
	configFile string
	json       bool
}

func (o *options) withJSON(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&o.json, "json", false, "print JSON")
	return cmd
}

func (o *options) config() (*config.Config, error) { return config.Load(o.configFile) }

func (o *options) client() (control.Client, error) {
	cfg, err := o.config()
	if err != nil {
		return control.Client{}, err
	}
	return clientOf(cfg), nil
}

func clientOf(cfg *config.Config) control.Client { return control.Client{StateDir: cfg.StateDir} }
