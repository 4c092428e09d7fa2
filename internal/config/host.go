package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/schedule"
)

// host is where defaults come from, besides the environment.
type host struct {
	systemFile, systemState, localtime string
	name                               func() (string, error)
}

var thisHost = host{
	systemFile:  "/etc/tapwheel/config.toml",
	systemState: "/var/lib/tapwheel",
	localtime:   "/etc/localtime",
	name:        os.Hostname,
}

// zone gives the system's zone, under its IANA name where that can be had.
func (h host) zone() (*time.Location, error) {
	tz, isSet := os.LookupEnv("TZ")
	tz = strings.TrimPrefix(tz, ":")
	switch {
	case !isSet:
		return zoneOfFile(h.localtime), nil
	case tz == "":
		return time.UTC, nil
	case filepath.IsAbs(tz):
		return zoneOfFile(tz), nil
	}
	// Go takes a TZ that it cannot read as UTC, which would switch hours off.
	zone, err := schedule.LoadZone(tz)
	if err != nil {
		return nil, fmt.Errorf("not set, and the TZ variable is %w", err)
	}
	return zone, nil
}

func zoneOfFile(path string) *time.Location {
	if target, err := os.Readlink(path); err == nil {
		path = target
	}
	_, name, _ := strings.Cut(path, "zoneinfo/")
	if zone, err := schedule.LoadZone(name); err == nil {
		return zone
	}
	return time.Local
}

func (h host) stateDir(configPath string) (string, error) {
	if dirs := filepath.SplitList(os.Getenv("STATE_DIRECTORY")); len(dirs) > 0 {
		return dirs[0], nil
	}
	// A command typed in a shell must find the service's folder.
	if configPath == h.systemFile {
		return h.systemState, nil
	}
	if xdg := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(xdg) {
		return filepath.Join(xdg, "tapwheel"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("has no default, as %w; set it to a folder", err)
	}
	return filepath.Join(home, ".local", "state", "tapwheel"), nil
}
