// Package config reads and checks the configuration file. Its errors name the
// key and the remedy, and never quote anything that may be a secret.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/notify"
	"github.com/tapwheel/tapwheel/schedule"
)

// Config is a checked configuration with every default filled in.
type Config struct {
	// Path is the file that was read, or "" if there was none.
	Path string
	ID   string
	Zone *time.Location
	// ZoneUnset says that Zone is the box's, since the file names none.
	ZoneUnset bool
	// Calendars is for the schedules that name none.
	Calendars []schedule.CalendarName
	StateDir  string
	Local     Local
	// Cloud is nil when the local broker also carries requests.
	Cloud    *Cloud
	HTTP     HTTP
	Policy   devices.Policy
	Backstop devices.Backstop
	Profiles devices.Profiles
	Staggers map[devices.CircuitName]time.Duration
	// MaxWatts has the circuits with a limit.
	MaxWatts map[devices.CircuitName]int
	Earliest time.Duration
	// HomeAssistant is nil unless discovery is on.
	HomeAssistant *HomeAssistant
	Destinations  []notify.Destination
	// Heartbeat is "" if there is none.
	Heartbeat notify.Secret
	// Mistakes has the sections that LoadToRun left out, such as "http" or "notify.office".
	Mistakes map[string]error
}

// Topics is the start of every topic that belongs to this gateway.
func (c *Config) Topics() api.Topics { return api.TopicsOf(c.ID) }

// Load reads the file at path. Given "", it reads /etc/tapwheel/config.toml
// if that exists, and otherwise gives the defaults. It opens none of the files
// that the configuration names: see CheckFiles.
func Load(path string) (*Config, error) { return thisHost.load(path, decode) }

func (h host) load(path string, decode func(string) (file, error)) (*Config, error) {
	if path == "" {
		if _, err := os.Lstat(h.systemFile); errors.Is(err, fs.ErrNotExist) {
			return h.resolve("", file{})
		}
		path = h.systemFile
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	text, err := readSmallFile(path)
	if errors.Is(err, fs.ErrPermission) && path == h.systemFile {
		return nil, fmt.Errorf("not allowed to read %s; use sudo, or join the tapwheel group and log in again", path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	return h.parse(path, text, decode)
}

func (h host) parse(path, text string, decode func(string) (file, error)) (c *Config, err error) {
	f, err := decode(text)
	if err == nil {
		c, err = h.resolve(path, f)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func (h host) resolve(path string, f file) (c *Config, err error) {
	c = &Config{Path: path, ZoneUnset: f.Timezone == nil, Mistakes: f.setAside}
	if c.ID, err = h.resolveID(f.ID); err != nil {
		return nil, fmt.Errorf("id: %w", err)
	}
	if f.Timezone != nil {
		c.Zone, err = schedule.LoadZone(*f.Timezone)
	} else {
		c.Zone, err = h.zone()
	}
	if err != nil {
		return nil, fmt.Errorf("timezone: %w", err)
	}
	if c.Calendars, err = resolveCalendars(f.Calendars); err != nil {
		return nil, fmt.Errorf("calendars: %w", err)
	}
	if f.StateDir != nil {
		c.StateDir, err = besideFile(path, *f.StateDir)
	} else {
		c.StateDir, err = h.stateDir(path)
	}
	if err != nil {
		return nil, fmt.Errorf("state_dir: %w", err)
	}
	if c.Local, err = f.Local.resolve(path, len(f.Logins) > 0); err != nil {
		return nil, fmt.Errorf("local.%w", err)
	}
	if c.Local.Logins, err = resolveLogins(f.Logins); err != nil {
		return nil, err
	}
	c.resolveOptional(f)
	if len(c.Mistakes) > 0 && !f.lenient {
		return nil, c.Mistakes[sortedKeys(c.Mistakes)[0]]
	}
	if err := c.resolveDevices(f); err != nil {
		return nil, err
	}
	return c, nil
}

func (h host) resolveID(written *string) (string, error) {
	if written != nil {
		return *written, devices.CheckName(*written)
	}
	name, err := h.name()
	if err == nil {
		err = devices.CheckName(name)
	}
	if err != nil {
		return "", fmt.Errorf(`the host name will not do (%w); set one such as id = "site-1"`, err)
	}
	return name, nil
}

func resolveCalendars(written []string) (names []schedule.CalendarName, err error) {
	if len(written) > schedule.MaxCalendars {
		return nil, fmt.Errorf("has %d names; use at most %d", len(written), schedule.MaxCalendars)
	}
	for _, name := range written {
		if err := devices.CheckName(name); err != nil {
			return nil, fmt.Errorf("a name %w", err)
		}
		if !slices.Contains(names, schedule.CalendarName(name)) {
			names = append(names, schedule.CalendarName(name))
		}
	}
	return names, nil
}

// besideFile resolves a path written in the configuration file.
func besideFile(configPath, written string) (string, error) {
	switch {
	case written == "":
		return "", errors.New("is empty; give a path, or remove the key")
	case strings.HasPrefix(written, "~") || strings.HasPrefix(written, "$"):
		return "", errors.New("~ and $NAME are not expanded; write the path in full")
	case written != strings.TrimSpace(written):
		return "", errors.New("starts or ends with a space; remove it")
	case filepath.IsAbs(written):
		return filepath.Clean(written), nil
	}
	return filepath.Join(filepath.Dir(configPath), written), nil
}

func duration(written *string, fallback time.Duration) (time.Duration, error) {
	if written == nil {
		return fallback, nil
	}
	d, err := time.ParseDuration(*written)
	if err != nil || d < 10*time.Millisecond || d > 24*time.Hour {
		return 0, fmt.Errorf(`%.32q is not a duration from 10ms to 24h; write one such as "2s", "5m" or "1h30m"`, *written)
	}
	return d, nil
}
