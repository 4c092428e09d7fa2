package simulation

import (
	"io"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// Each gateway id, and each edition of the site's own profile, reaches plugs of its own.
var (
	gatewayIDs = []string{"site", "annex"}
	editions   = []string{"first", "second"}
)

// acmeWords gives each edition's commands. A plug understands only its own.
var acmeWords = map[string]map[state]string{"first": {on: "on", off: "off"}, "second": {on: "1", off: "0"}}

func (c config) prefix() string { return "tapwheel/" + c.id + "/" }

func (c config) profiles() devices.Profiles {
	own := map[string]devices.Spec{}
	if root := "acme/" + c.edition + "/{topic}/"; c.edition != "" {
		own["acme"] = devices.Spec{
			CommandTopic: root + "command", On: acmeWords[c.edition][on], Off: acmeWords[c.edition][off],
			Reads: map[string]devices.ReadSpec{
				"state":     {Topics: []string{root + "state"}, On: []string{"on"}, Off: []string{"off", overpower}},
				"overpower": {Topics: []string{root + "state"}, Fault: []string{overpower}},
				"presence":  {Topics: []string{root + "online"}, Online: []string{"true"}, Offline: []string{"false"}},
			},
		}
	}
	return must(devices.LoadProfiles("tapwheel/"+c.id, own))
}

var loadedProfiles = sync.OnceValue(func() map[config]devices.Profiles {
	all := map[config]devices.Profiles{}
	for _, id := range gatewayIDs {
		for _, edition := range append([]string{""}, editions...) {
			all[config{id, edition}] = config{id, edition}.profiles()
		}
	}
	return all
})

func (w *world) settings(c config) gateway.Settings {
	settings := gateway.Settings{
		ID: c.id, HasCloud: true, Zone: w.model.zone, Log: slog.New(slog.DiscardHandler),
		Policy: devices.DefaultPolicy, Profiles: loadedProfiles()[c], Staggers: map[devices.CircuitName]time.Duration{},
	}
	for _, name := range w.model.siteCalendars {
		settings.Calendars = append(settings.Calendars, schedule.CalendarName(name))
	}
	for name, stagger := range staggers {
		settings.Staggers[devices.CircuitName(name)] = stagger
	}
	if w.model.heats {
		settings.MaxWatts = map[devices.CircuitName]int{limitedCircuit: limitedWatts}
	}
	return settings
}

func (w *world) renameGateway() {
	w.crash()
	w.config.id = pick(w, gatewayIDs...)
	w.note("the gateway's id is now %s", w.config.id)
}

// editProfile changes the topics and words of the site's own profile, or removes it.
func (w *world) editProfile() {
	next := config{w.config.id, pick(w, "", pick(w, editions...), pick(w, editions...))}
	w.note("the profile's edition is now %q", next.edition)
	if p := w.process; p == nil || p.commit != nil || w.oneIn(3) {
		w.crash()
	} else if err := p.core.Reconfigure(w.settings(next)); err != nil {
		w.note("  which a reload refuses: %v", err)
		return
	} else {
		w.model.reloaded(next)
	}
	w.config = next
}

// backup is a file, and what had been stored when it was made.
type backup struct {
	path   string
	ledger *ledger
	orders orders
}

func (w *world) backUp() {
	if p := w.process; p != nil && p.commit == nil {
		w.note("backup")
		w.disk.flush()
		w.backup = &backup{filepath.Join(w.disk.dir, "backup"), w.model.durable, w.storedOrders}
		file := must(os.Create(w.backup.path))
		defer file.Close()
		must(0, w.disk.db.Backup(func(int64) io.Writer { return file }))
	}
}

func (w *world) restore() {
	if w.backup == nil {
		return
	}
	w.crash()
	w.note("restore")
	w.disk.close()
	must(store.Restore(w.disk.dir, w.backup.path, w.wall()))
	w.storedOrders = w.storedOrders.restored(w.backup.orders)
	l := w.backup.ledger.clone()
	// A plug that is being kept off comes through as a device, under an id of the gateway's choosing.
	for _, row := range w.disk.load().Devices {
		if e := l.entries[string(row.ID)]; !e.exists {
			e.exists, e.address, e.circuit, e.details.modified = true, row.Topic, string(row.Circuit), true
			l.entries[string(row.ID)] = e
		}
	}
	if l.record = (clockRecord{}); !l.assignPlugs() {
		w.fail("no two devices share a plug", "a restore gave %+v", l.entries)
	}
	w.model.durable, w.backup = l, pick(w, w.backup, nil)
	clear(w.cloud.alerts)
}

// tidyUp unlocks and deletes the devices whose ids a restore made up.
func (w *world) tidyUp() {
	for _, id := range slices.Sorted(maps.Values(w.model.live.owners)) {
		if !slices.Contains(deviceIDs, id) {
			w.sendEach("lock", []string{id}, w.unlock)
			w.sendEach("delete", []string{id}, func(id string) (object, change) { return object{"device": id}, deletion{id: id} })
		}
	}
}

// loseUnstoredConfig follows a crash. An on cannot wait for the disk, so it may have gone by a profile or an id of which no record is left.
func (w *world) loseUnstoredConfig() {
	if c := w.process.commit; c != nil && c.written {
		return
	}
	for _, d := range w.devices {
		if d.id == w.model.config.plugFor(d.address) && d.id != w.storedConfig.plugFor(d.address) {
			d.awaitsOff, w.model.debts[d.id] = false, debt{suspected: true}
		}
	}
}
