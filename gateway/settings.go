package gateway

import (
	"log/slog"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
)

// Settings is the part of the configuration that decisions depend on.
type Settings struct {
	ID      string
	Version string
	// Zone is where midnight falls, and the zone of schedules that name none.
	Zone *time.Location
	// Calendars is for the schedules that name none.
	Calendars []schedule.CalendarName
	Policy    devices.Policy
	Profiles  devices.Profiles
	// Staggers holds the circuits that are configured. The one named "default"
	// paces the devices that have no circuit.
	Staggers map[devices.CircuitName]time.Duration
	// HasCloud says that requests come through a broker of their own.
	HasCloud bool
	// Embedded says that the local broker is the embedded one.
	Embedded bool
	// ZoneUnset says that Zone is the box's, since the configuration names none.
	ZoneUnset bool
	// Announcer may be nil.
	Announcer Announcer
	Log       *slog.Logger
}

// Prefix is the start of every topic that belongs to this gateway.
func (s Settings) Prefix() string { return "tapwheel/" + s.ID }
