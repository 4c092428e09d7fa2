package gateway

import (
	"maps"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/wheel"
)

// sliceSize bounds the devices handled in one call, so that work on all of
// them never holds up a command that is due.
const sliceSize = 256

// Core is the gateway's live state and all its decisions. The same calls give
// the same results. It is not safe for concurrent use.
type Core struct {
	settings Settings
	now      Now
	uptime   instant
	trust    trust

	units   []*unit
	byID    map[devices.ID]*unit
	byTopic map[string]*unit // by command topic; holds orphans too

	profiles  profiles
	groups    groups
	calendars calendars

	revisions  map[store.Target]store.Revision
	tombstones int // revisions of deleted targets
	repeats    repeats

	wheel *wheel.Wheel[alarm]
	plan  plan

	deviceLinkUp  bool
	routes        routes
	commands      unitQueue
	retries       retries
	burst         pause    // while one is going out
	query         *Message // follows the last command
	circuits      map[devices.CircuitName]*circuit
	readyCircuits []*circuit // whose next turn may have come

	requestLinkUp bool
	statusStale   bool
	statuses      unitQueue
	statusPause   pause
	outbox        outbox

	alerts                 alerts
	localWatch, cloudWatch linkWatch

	history  history
	usage    usage
	counters map[devices.ID]*store.Counter // as stored
	writes   writes
	stats    Stats
}

// NewCore starts from a stored state, which it takes over.
func NewCore(settings Settings, snapshot *store.Snapshot, now Now, machine Machine) (*Core, error) {
	// A prime number of slots spreads out edges that all fall on whole minutes.
	timers, err := wheel.New[alarm](wheel.Config{Tick: 100 * time.Microsecond, Slots: 16381})
	if err != nil {
		return nil, err
	}
	c := &Core{
		settings:  settings,
		now:       now,
		byID:      make(map[devices.ID]*unit, len(snapshot.Devices)),
		byTopic:   make(map[string]*unit, len(snapshot.Devices)),
		groups:    groups{snapshot.Groups, map[devices.GroupName]map[devices.ID]*unit{}},
		calendars: calendars{byName: snapshot.Calendars, uses: map[schedule.CalendarName]int{}},
		profiles:  profiles{stored: map[devices.ProfileName]*store.Profile{}, retired: devices.Profiles{}},
		revisions: snapshot.Revisions,
		repeats:   newRepeats(snapshot.Applied),
		outbox:    outbox{tail: newTail(snapshot.Outbox)},
		alerts:    newAlerts(snapshot.Alerts),
		routes:    routes{hubs: map[devices.Address]*hub{}},
		circuits:  map[devices.CircuitName]*circuit{},
		wheel:     timers,
		commands:  unitQueue{mark: inCommands},
		retries:   retries{unitQueue: unitQueue{mark: inRetries}},
		statuses:  unitQueue{mark: inStatuses},
		writes:    writes{unsaved: unitQueue{mark: inUnsaved}, releases: map[string]struct{}{}},
	}
	c.routes.add(settings.Profiles[devices.Native].ShapeOf(""))
	c.record(store.Entry{Kind: EntryStart, Detail: settings.Version})
	c.history.trim.postpone(c)
	c.usage.ring(c)
	for _, s := range c.groups.schedules {
		c.calendars.moveUses(nil, s)
	}
	c.judgeClock(machine, snapshot.Clock)
	c.watchLinks()
	c.trouble(alertID{kind: AlertStorage, subject: "damaged"}, snapshot.Damage)
	c.counters = snapshot.Counters
	for _, revision := range c.revisions {
		if revision.Deleted != 0 {
			c.tombstones++
		}
	}
	for i, row := range snapshot.Devices {
		snapshot.Devices[i] = nil // so that a large site is not held twice
		u := &unit{Device: row.Device, memory: row.Memory}
		u.relay.SetOwed(c.mayHaveLeftOn(row))
		c.add(u)
	}
	c.retime(rules.Retiming{Lost: true})
	maps.Copy(c.profiles.stored, snapshot.Profiles)
	releases := map[string]*store.Release{}
	maps.Copy(releases, snapshot.Releases)
	c.leaveOrphans(releases, c.profiles.follow(&c.settings))
	c.watchBridges()
	for _, key := range sortedKeys(snapshot.Alerts) {
		c.adopt(snapshot.Alerts[key])
	}
	c.planDay()
	c.sweep() // Advance does the rest of a large site, while its first commands go
	return c, nil
}
