package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
)

// HomeAssistant says how devices are announced to Home Assistant.
type HomeAssistant struct {
	Prefix string
	// Override is how long its switch overrides a schedule.
	Override time.Duration
}

type homeAssistantSection struct {
	Discovery bool    `toml:"discovery" example:"true"`
	Prefix    *string `toml:"prefix" example:"'homeassistant'"`
	Override  *string `toml:"override" example:"'2h'"`
}

// isDiscoveryPrefix uses no pattern, since one with counted Unicode classes takes megabytes.
func isDiscoveryPrefix(text string) bool {
	levels := strings.Split(text, "/")
	return len(levels) <= 4 && !slices.ContainsFunc(levels, func(level string) bool {
		return devices.CheckName(level) != nil || strings.ContainsAny(level, ".:")
	})
}

// resolveHomeAssistant checks the section even while discovery is off. It
// needs the logins and the cloud resolved.
func (c *Config) resolveHomeAssistant(s homeAssistantSection) (err error) {
	h := HomeAssistant{Prefix: *cmp.Or(s.Prefix, new("homeassistant"))}
	if !isDiscoveryPrefix(h.Prefix) {
		return fmt.Errorf(`home_assistant.prefix: %.80q is not 1 to 4 topic levels of letters, digits, _ and -; write one such as "homeassistant"`, h.Prefix)
	}
	if strings.HasPrefix(h.Prefix+"/", string(api.TopicsOf(""))) {
		return fmt.Errorf(`home_assistant.prefix: %.80q is among the gateway's own topics; write one such as "homeassistant"`, h.Prefix)
	}
	if h.Override, err = duration(s.Override, 2*time.Hour); err != nil || h.Override < time.Minute || h.Override > api.MaxOverrideOn {
		return fmt.Errorf(`home_assistant.override: %.32q is not a duration from 1m to 24h; write one such as "30m" or "2h"`, *s.Override)
	}
	if !s.Discovery {
		return nil
	}
	c.HomeAssistant = &h
	if c.Cloud == nil { // announcements then go through the local broker
		for name, login := range c.Local.Logins {
			login.DiscoveryPrefix = h.Prefix
			c.Local.Logins[name] = login
		}
	}
	return nil
}
