package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/config"
	"github.com/tapwheel/tapwheel/internal/control"
)

// options holds the flags that subcommands share.
type options struct {
	configFile string
	json       bool
	ifMatch    api.ETag
	warned     bool // of a mistake in the configuration
}

func (o *options) withJSON(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&o.json, "json", false, "print JSON")
	return cmd
}

// withChange adds the flags of a command that sends a request.
func (o *options) withChange(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Func("if-match", "change nothing unless the target still has this `ETAG`", func(etag string) error {
		if etag == "" {
			return errors.New("give the etag from `status --json` or `get`")
		}
		o.ifMatch = api.ETag(etag)
		return nil
	})
	return o.withJSON(cmd)
}

func (o *options) config() (*config.Config, error) { return config.Load(o.configFile) }

// located is config for a command that needs only the running gateway and its zone.
func (o *options) located() (*config.Config, error) {
	cfg, mistake, err := config.Locate(o.configFile)
	if mistake != nil && !o.warned {
		o.warned = true
		fmt.Fprintf(os.Stderr, "warning: mend the configuration before the gateway next starts: %v\n", mistake)
	}
	return cfg, err
}

func (o *options) client() (control.Client, error) {
	cfg, err := o.located()
	if err != nil {
		return control.Client{}, err
	}
	client := clientOf(cfg)
	client.IfMatch = o.ifMatch
	return client, nil
}

func clientOf(cfg *config.Config) control.Client { return control.Client{StateDir: cfg.StateDir} }

// action is what a subcommand does with its arguments.
type action = func(cmd *cobra.Command, args []string) error

// using makes an action that first needs the configuration, or a client.
func using[T any](load func() (T, error), run func(*cobra.Command, T, []string) error) action {
	return func(cmd *cobra.Command, args []string) error {
		loaded, err := load()
		if err != nil {
			return err
		}
		return run(cmd, loaded, args)
	}
}

// reading makes an action that asks the gateway, and prints its answer as JSON or through describe.
func reading[T any](o *options, ask func(*cobra.Command, control.Client, []string) (T, error), describe func(T)) action {
	return using(o.client, func(cmd *cobra.Command, client control.Client, args []string) error {
		answer, err := ask(cmd, client, args)
		if err == nil {
			present(o, answer, describe)
		}
		return err
	})
}

// present prints a value as JSON or through describe.
func present[T any](o *options, value T, describe func(T)) {
	if o.json {
		printJSON(value)
	} else {
		describe(value)
	}
}
