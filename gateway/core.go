package gateway

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/gateway/internal/alerts"
	"github.com/tapwheel/tapwheel/gateway/internal/catalog"
	"github.com/tapwheel/tapwheel/gateway/internal/feed"
	"github.com/tapwheel/tapwheel/gateway/internal/heating"
	"github.com/tapwheel/tapwheel/gateway/internal/journal"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/wheel"
	"github.com/tapwheel/tapwheel/words"
)

// sliceSize bounds the devices handled in one call, so that work on all of
// them never holds up a command that is due.
const sliceSize = 256

// Core is the gateway's live state and all its decisions. The same calls give
// the same results. It is not safe for concurrent use.
type Core struct {
	settings Settings
	clock    *clock.Timeline
	catalog  *catalog.Catalog
	alerts   *alerts.Board
	backlog  *alerts.Backlog
	journal  *journal.Journal
	heating  *heating.Site

	units  units
	timers timers
	plan   plan

	deviceLinkUp bool
	routes       routes
	sender       sender
	chores       chores
	circuits     circuits
	monitors     monitors
	publisher    publisher

	writes writes
	stats  api.Stats
}

// NewCore starts from a stored state, which it takes over.
func NewCore(settings Settings, snapshot *store.Snapshot, now clock.Now, machine clock.Machine) (*Core, error) {
	// A prime number of slots spreads out edges that all fall on whole minutes.
	w, err := wheel.New[alarm](wheel.Config{Tick: tick, Slots: 16381})
	if err != nil {
		return nil, err
	}
	var doubtedSince time.Time
	if standing := snapshot.Alerts[clockAlert.Key()]; standing != nil {
		doubtedSince = standing.Since
	}
	c := &Core{
		settings: settings, clock: clock.Start(now, settings.Zone, machine, snapshot.Clock, doubtedSince),
		units: newUnits(len(snapshot.Devices)), timers: timers{w}, routes: newRoutes(), sender: newSender(), publisher: newPublisher(snapshot.Outbox),
	}
	c.clock.Others = settings.GiveWay
	c.catalog, c.journal = catalog.New(c.clock, &c.units, snapshot), journal.New(c.clock, snapshot.Counters)
	c.alerts = alerts.New(c.clock, snapshot.Alerts, c.tell)
	c.backlog = alerts.NewBacklog(snapshot.Notices)
	watchSettings(c.alerts, c.backlog, &settings)
	c.plan = plan{clock: c.clock, units: &c.units, talliesAt: usageEvery}
	c.circuits = circuits{settings: &c.settings, clock: c.clock, timers: c.timers, byName: map[devices.CircuitName]*circuit{}}
	c.chores = newChores(&c.settings, c.clock)
	c.monitors = monitors{clock: c.clock, asks: unitQueue{mark: inAsks}}
	c.heating = heating.New(c.clock, snapshot)
	c.heating.Limit(settings.MaxWatts)
	c.publisher.feed = feed.New(snapshot.Changes, now.Wall)
	c.writes = newWrites(c.clock, c.alerts, c.backlog, c.journal, &c.publisher.outbox, c.heating, c.publisher.feed) // the last two ride on the others
	edits := c.catalog.Configure(settings.forCatalog())

	c.routes.add(settings.Profiles[devices.Native].ShapeOf(""))
	c.journal.Record(store.Entry{Kind: api.EntryStart, Detail: words.Verbatim(settings.Version)})
	c.alerts.Set(clockAlert, c.clock.Doubt())
	c.watchLinks(nil, nil)
	c.alerts.Set(alerts.ID{Kind: api.AlertStorage, Subject: "damaged"}, words.Of(snapshot.Damage))
	for i, row := range snapshot.Devices {
		snapshot.Devices[i] = nil // so that a large site is not held twice
		u := &unit{Device: row.Device, memory: row.Memory, loaded: true}
		u.relay.SetOwed(row.Owed || c.catalog.ImpliesOwed(&u.Device) || rules.MayHaveSwitchedOn(c.catalog.Facts(&u.Device, u.memory), now.Wall))
		c.add(u)
		// That a timer was set is stored late, so a crash may have lost it.
		c.chores.setTimed(u, row.Timed || (settings.Backstop.Enabled && u.relay.Owed() && u.profile != nil && u.profile.Timer != nil))
	}
	c.retime(rules.Retiming{Lost: true})
	releases := map[string]*store.Release{}
	maps.Copy(releases, snapshot.Releases)
	c.followProfiles(releases, edits)
	c.watchBridges()
	c.adoptAlerts()
	c.planDay()
	c.sweep() // Advance does the rest of a large site, while its first commands go
	return c, nil
}

// sortedKeys keeps the order of work, and so of commands, repeatable.
func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

// encode writes one of the gateway's own messages, whose types always marshal.
func encode(message any) []byte {
	payload, _ := json.Marshal(message)
	return payload
}
