package gateway

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/internal/catalog"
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
	Backstop  devices.Backstop
	Profiles  devices.Profiles
	// Staggers holds the circuits that are configured. The one named "default"
	// paces the devices that have no circuit.
	Staggers map[devices.CircuitName]time.Duration
	// MaxWatts holds those of them that have a limit.
	MaxWatts map[devices.CircuitName]int
	// Earliest is the longest that a device starts before its window; 0 for the default.
	Earliest time.Duration
	// HasCloud says that requests come through a broker of their own.
	HasCloud bool
	// Prefix, unless empty, replaces Topics on that broker.
	Prefix api.Topics
	// ReadingsEvery is the least time between two statuses of a device that are published for its readings alone.
	ReadingsEvery time.Duration
	// Embedded says that the local broker is the embedded one.
	Embedded bool
	// ZoneUnset says that Zone is the box's, since the configuration names none.
	ZoneUnset bool
	// Destinations gives the kinds of alert to keep for each name: see [Notices].
	Destinations map[string][]api.AlertKind
	// Mistakes says why each section of the configuration that was left out was.
	Mistakes map[string]error
	// Advertiser may be nil.
	Advertiser Advertiser
	// GiveWay, unless nil, is called between the steps of a long request or
	// message. It may call SetTime, Advance and NextCommand, and nothing else.
	GiveWay func()
	Log     *slog.Logger
}

// Topics is the start of every topic that belongs to this gateway.
func (s *Settings) Topics() api.Topics { return api.TopicsOf(s.ID) }

// RequestTopics is that start on the requests' broker.
func (s *Settings) RequestTopics() api.Topics { return cmp.Or(s.Prefix, s.Topics()) }

func (s *Settings) forCatalog() catalog.Settings {
	return catalog.Settings{
		Topics: s.Topics(), Calendars: s.Calendars, Profiles: s.Profiles, LongestHold: s.Policy.Hold, Embedded: s.Embedded, ZoneUnset: s.ZoneUnset,
		Earliest: s.earliest(), Circuits: s.Staggers, MaxWatts: s.MaxWatts,
	}
}

// ScheduleWarnings gives those that a gateway with these settings would give at now about a schedule's own content.
func (s *Settings) ScheduleWarnings(of *schedule.Schedule, now time.Time) []api.Warning {
	return catalog.ScheduleWarnings(of, s.ZoneUnset, now.In(s.Zone))
}

// Advertiser describes devices to another system, in retained messages on the
// requests' broker. Its methods must be quick, and depend only on their arguments.
type Advertiser interface {
	Topic(id devices.ID) string
	Advert(id devices.ID, name string) []byte
}
