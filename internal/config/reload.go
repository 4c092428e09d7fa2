package config

import (
	"fmt"
	"reflect"
)

// Reload reads the same file again. It fails if that is bad, or changes a
// setting that a running gateway cannot take.
func (c *Config) Reload() (*Config, error) {
	next, err := Load(c.Path)
	if err != nil {
		return nil, err
	}
	if err := next.CheckFiles(); err != nil {
		return nil, err
	}
	was := c.fixedSettings()
	for i, setting := range next.fixedSettings() {
		if !reflect.DeepEqual(setting.value, was[i].value) {
			return nil, fmt.Errorf("%s: a change to %s needs a restart", next.Path, setting.keys)
		}
	}
	return next, nil
}

type fixedSetting struct {
	keys  string
	value any
}

func (c *Config) fixedSettings() []fixedSetting {
	var cloud []any
	if c.Cloud != nil {
		cloud = []any{c.Cloud.URLs, c.Cloud.ClientID, c.Cloud.KeepAlive, c.Cloud.PublishRate, c.Cloud.Prefix, c.Cloud.Retain, c.Cloud.ReadingsEvery}
	}
	return []fixedSetting{
		{"id", c.ID},
		{"timezone", c.Zone.String()},
		{"state_dir", c.StateDir},
		{"local.listen or local.url", []any{c.Local.Listen, c.Local.URL}},
		{"whether local.listen has TLS", c.Local.URL == "" && c.Local.CertFile != ""},
		{"local.qos, client_id or keepalive", []any{c.Local.QoS, c.Local.ClientID, c.Local.KeepAlive}},
		{"cloud.url, client_id, keepalive, prefix, retain, readings_every or publish_rate", cloud},
		{"http.listen, or to whether it has TLS,", []any{c.HTTP.Listen, c.HTTP.UsesTLS()}},
		{"[home_assistant]", c.HomeAssistant},
	}
}
