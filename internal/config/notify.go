package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/notify"
	"github.com/tapwheel/tapwheel/words"
)

const (
	maxDestinations = 16
	// notifyPrefix comes before a destination's name in that of its section.
	notifyPrefix = "notify."
)

// No error quotes a value of these two sections, since any may be an address in the wrong place.
type (
	notifySection struct {
		URL      string  `toml:"url" example:"'https://example.com/hook'"`
		Format   *string `toml:"format" example:"'wecom'"`
		Secret   string  `toml:"secret" example:"'SEC...'"`
		Kinds    list    `toml:"kinds" example:"['fault', 'offline']"`
		Language *string `toml:"language" example:"'zh'"`
	}
	heartbeatSection struct {
		URL *string `toml:"url" example:"'https://example.com/ping'"`
	}
)

var errDestinationName = errors.New("notify: give each destination a section with a short name of its own, such as [notify.office], and put url below it")

// checkDestinationNames comes before the check of keys, whose errors quote names.
func checkDestinationNames(document map[string]any) error {
	for key, value := range document {
		sections, _ := value.(map[string]any)
		for name, section := range sections {
			if strings.EqualFold(key, "notify") && (devices.CheckName(name) != nil || !is[map[string]any](section)) {
				return errDestinationName
			}
		}
	}
	return nil
}

// NotifyKinds gives the kinds of alert to keep for each destination. One whose
// section has a mistake keeps them all, so that none is lost until it is mended.
func (c *Config) NotifyKinds() map[string][]api.AlertKind {
	kinds := map[string][]api.AlertKind{}
	for section := range c.Mistakes {
		if name, ok := strings.CutPrefix(section, notifyPrefix); ok {
			kinds[name] = api.AlertKinds
		}
	}
	for _, d := range c.Destinations {
		kinds[d.Name] = d.Kinds
	}
	return kinds
}

func (c *Config) resolveNotifications(f file) {
	for i, name := range sortedKeys(f.Notify) {
		if i == maxDestinations {
			c.leaveOut("notify", fmt.Errorf("notify: has %d destinations; use at most %d", len(f.Notify), maxDestinations))
			break
		}
		if d, err := f.Notify[name].resolve(name); err != nil {
			c.leaveOut(notifyPrefix+name, fmt.Errorf("notify.%s.%w", name, err))
		} else {
			c.Destinations = append(c.Destinations, d)
		}
	}
	if f.Heartbeat.URL == nil {
		return
	}
	var err error
	if c.Heartbeat, _, err = notify.ParseURL(*f.Heartbeat.URL); err != nil {
		c.leaveOut("heartbeat", fmt.Errorf("heartbeat.url: %w", err))
	}
}

func (s notifySection) resolve(name string) (d notify.Destination, err error) {
	d = notify.Destination{Name: name, Secret: notify.Secret(strings.TrimSpace(s.Secret)), Language: words.English}
	if d.URL, d.Format, err = notify.ParseURL(s.URL); err != nil {
		return d, fmt.Errorf("url: %w", err)
	}
	if s.Format != nil {
		if d.Format, err = oneOf(*s.Format, notify.Formats); err != nil {
			return d, fmt.Errorf("format: %w", err)
		}
	}
	if d.Secret != "" && !d.Format.Signs() {
		return d, errors.New("secret: only dingtalk and feishu sign their messages; remove it, or set format")
	}
	if s.Language != nil {
		if d.Language, err = oneOf(*s.Language, []words.Language{words.English, words.Chinese}); err != nil {
			return d, fmt.Errorf("language: %w", err)
		}
	}
	for _, written := range s.Kinds {
		kind, err := oneOf(written, api.AlertKinds)
		if err != nil {
			return d, fmt.Errorf("kinds: one %w", err)
		}
		d.Kinds = append(d.Kinds, kind)
	}
	if s.Kinds == nil {
		d.Kinds = api.AlertKinds
	}
	if len(d.Kinds) == 0 {
		return d, errors.New("kinds: is empty; list some, or remove the key for all")
	}
	return d, nil
}

func oneOf[T ~string](written string, choices []T) (T, error) {
	if choice := T(strings.ToLower(written)); slices.Contains(choices, choice) {
		return choice, nil
	}
	return "", fmt.Errorf("is not known; use one of %v", choices)
}
