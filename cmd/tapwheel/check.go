package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/config"
	"github.com/tapwheel/tapwheel/words"
)

// checked is what check prints. It holds no secrets.
type checked struct {
	ID            string                `json:"id"`
	Timezone      string                `json:"timezone"`
	File          string                `json:"file"`
	StateDir      string                `json:"state_dir"`
	LocalBroker   string                `json:"local_broker"`
	Logins        int                   `json:"logins"`
	CloudBrokers  []string              `json:"cloud_brokers"`
	HTTP          string                `json:"http"`
	Notify        []string              `json:"notify"`
	Heartbeat     bool                  `json:"heartbeat"`
	Profiles      []devices.ProfileName `json:"profiles"`
	ScheduleTopic string                `json:"schedule_topic"`
	Warnings      []string              `json:"warnings,omitempty"`
}

func checkCommand(o *options) *cobra.Command {
	return o.withJSON(&cobra.Command{
		Use:   "check",
		Short: "Validate the configuration",
		Long:  "Validate the configuration, read the password and certificate files that it names,\ntry each profile on its samples, and print its main settings.\nNothing is started or written.",
		Args:  cobra.NoArgs,
		RunE: using(o.config, func(cmd *cobra.Command, cfg *config.Config, _ []string) error {
			if err := cfg.CheckFiles(); err != nil {
				return err
			}
			c := checked{
				ID: cfg.ID, Timezone: cfg.Zone.String(), File: cfg.Path, StateDir: cfg.StateDir,
				LocalBroker: cmp.Or(cfg.Local.URL, "embedded, on "+cfg.Local.Listen),
				Logins:      len(cfg.Local.Logins), CloudBrokers: []string{},
				HTTP:   cfg.HTTP.Listen,
				Notify: []string{}, Heartbeat: cfg.Heartbeat != "",
				Profiles:      cfg.Profiles.Names(),
				ScheduleTopic: cfg.RequestTopics().Request(api.VerbSchedule),
			}
			for _, d := range cfg.Destinations {
				c.Notify = append(c.Notify, d.Name)
			}
			if cfg.Cloud != nil {
				c.CloudBrokers = cfg.Cloud.URLs
			}
			if zone, _ := time.Now().In(cfg.Zone).Zone(); cfg.ZoneUnset && zone == "UTC" {
				c.Warnings = append(c.Warnings, `timezone is not set and this box runs on UTC, so schedules do too; set the site's, such as timezone = "Asia/Shanghai"`)
			}
			printWarnings(cmd, c.Warnings)
			if o.json {
				return writeJSON(stdout, c)
			}
			return writeTable(stdout, [][]string{
				{"configuration", cmp.Or(c.File, "no file, so all defaults") + ": ok"},
				{"id", c.ID},
				{"timezone", c.Timezone},
				{"state folder", c.StateDir},
				{"local broker", c.LocalBroker},
				{"logins", fmt.Sprint(c.Logins)},
				{"cloud broker", cmp.Or(strings.Join(c.CloudBrokers, ", "), "none, so requests use the local one")},
				{"console", cmp.Or(c.HTTP, "off")},
				{"notifications", cmp.Or(strings.Join(c.Notify, ", "), "none, so nobody is told of alerts")},
				{"heartbeat", devices.StateOf(c.Heartbeat).String()},
				{"profiles", words.List(c.Profiles, " ")},
				{"schedule topic", c.ScheduleTopic},
			})
		}),
	})
}
