package main

import (
	"cmp"
	"errors"
	"sync"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/internal/config"
)

// testedDestination is a line of what notify test prints.
type testedDestination struct {
	Name  string `json:"name"`
	OK    bool   `json:"ok"`
	Error string `json:"error,omitempty"`
}

func notifyCommand(o *options) *cobra.Command {
	return group("notify", "Try the notifications", o.withJSON(&cobra.Command{
		Use:   "test",
		Short: "Send a message to each destination",
		Long:  "Send a message to each [notify.NAME] in the configuration file, and print each result.\nIt needs no running gateway; one that is running takes a changed file on a reload.",
		Args:  cobra.NoArgs,
		RunE: using(o.config, func(cmd *cobra.Command, cfg *config.Config, _ []string) error {
			if len(cfg.Destinations) == 0 {
				return errors.New("the configuration has no destination; add a section such as [notify.office] with a url")
			}
			results := make([]testedDestination, len(cfg.Destinations))
			var tests sync.WaitGroup
			for i, d := range cfg.Destinations {
				tests.Go(func() {
					results[i] = testedDestination{Name: d.Name, OK: true}
					if err := d.Test(cmd.Context(), cfg.ID); err != nil {
						results[i] = testedDestination{Name: d.Name, Error: err.Error()}
					}
				})
			}
			tests.Wait()
			var rows [][]string
			var failure error
			for _, r := range results {
				rows = append(rows, []string{r.Name, cmp.Or(r.Error, "ok")})
				if !r.OK {
					failure = errors.New("not every destination took the message")
				}
			}
			if o.json {
				return cmp.Or(writeJSON(stdout, results), failure)
			}
			return cmp.Or(writeTable(stdout, rows), failure)
		}),
	}))
}
