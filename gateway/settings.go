package gateway

import (
	"log/slog"
	"time"

	"github.com/tapwheel/tapwheel/devices"
)

// Settings is the part of the configuration that decisions depend on.
type Settings struct {
	ID      string
	Version string
	// Zone is where midnight falls, and the zone of schedules that name none.
	Zone   *time.Location
	Policy devices.Policy
	// HasCloud says that requests come through a broker of their own.
	HasCloud bool
	Log      *slog.Logger
}

// Prefix is the start of every topic that belongs to this gateway.
func (s Settings) Prefix() string { return "tapwheel/" + s.ID }
