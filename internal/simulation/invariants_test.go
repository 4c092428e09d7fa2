package simulation

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
)

type violation struct{ invariant, detail string }

func (v violation) Error() string { return fmt.Sprintf("broke %q: %s", v.invariant, v.detail) }

// fail ends the week.
func (w *world) fail(invariant, format string, args ...any) {
	panic(violation{invariant, fmt.Sprintf(format, args...)})
}

// Replies, commands and events are checked as they come, and these at rest.
var (
	always     = []func(*world){ordersAreObeyed, reasonsAreTrue, warmupsAreTimely, waitsAreNeeded, eachDevice(wantedIsSent)}
	onceStored = []func(*world){eachID(changesAreKept), sharedChangesAreKept}
	onceCalm   = []func(*world){eachDevice(offFollowsOn), eachDevice(nothingIsAbandoned), eachDevice(deviceConverges), eachID(statusConverges), alertsEnd}
)

func (w *world) check(invariants []func(*world)) {
	for _, invariant := range invariants {
		invariant(w)
	}
}

func eachDevice(invariant func(*world, *device)) func(*world) {
	return func(w *world) {
		for _, d := range w.devices {
			invariant(w, d)
		}
	}
}

func eachID(invariant func(*world, string)) func(*world) {
	return func(w *world) {
		for _, id := range deviceIDs {
			invariant(w, id)
		}
	}
}

// wanted is the model's word, but for the end of an on that an override may move.
func (w *world) wanted(plug string) []wish {
	wishes, address := w.model.wanted(plug, w.moment()), addressOf(plug)
	if slices.ContainsFunc(w.orders, func(o order) bool { return o.act == overriding && o.address == address }) {
		for i := range wishes {
			wishes[i].anyUntil = true
		}
	}
	return wishes
}

func (w *world) checkCommand(d *device, c command) {
	wishes := w.wanted(d.id)
	fits := func(x wish) bool { return x.state == c.State }
	if isNative(d.id) {
		fits = func(x wish) bool {
			return x.state == c.State && x.reason == c.Reason && x.endsAt(c.Until) && c.At.Equal(w.wall().Truncate(time.Second))
		}
	}
	if !slices.ContainsFunc(wishes, fits) {
		w.fail("no command contradicts the wanted state", "%s was sent %+v, want %v", d.id, c, wishes)
	}
}

func (w *world) checkSwitchOn(d *device, c command) {
	if c.State != on {
		return
	}
	m, view := w.model, w.model.plugs[d.id]
	if name := m.circuitOf(d.id); name != "" && !view.knownOn && w.now < m.circuits[name].freeAt {
		w.fail("switch-ons on a circuit are a stagger apart", "%s came %v early on %s", d.id, m.circuits[name].freeAt-w.now, name)
	}
	if w.now < view.mustRestUntil {
		w.fail("a flapping device is switched on slowly", "%s came %v early", d.id, view.mustRestUntil-w.now)
	}
}

func (w *world) checkPress(r report) {
	if r.pressed {
		w.note("  which is taken for a press")
	}
	if may, must := w.model.judge(r, w.moment()); (r.pressed && !may) || (!r.pressed && must) {
		w.fail("a press is told from a restart", "%+v, with %+v", r, *w.model.plugs[r.plug])
	}
}

func (w *world) checkEvent(name string, heard heardEvent) {
	if last, ok := w.cloud.alerts[name]; ok && last == heard {
		w.fail("alerts alternate", "%s came twice on one connection (raised: %v)", name, heard.raised)
	}
}

func (x wish) endsAt(until time.Time) bool { return x.anyUntil || x.until.Equal(until) }

func (x wish) String() string {
	return fmt.Sprintf("%q for reason %s until %v", x.state, x.reason, x.until)
}

func revisionOf(number *int64) int {
	if number == nil {
		return 0
	}
	return int(*number)
}

// changesAreKept also shows that a refused request changes nothing. A wrong
// window, topic, circuit or lock shows in the commands.
func changesAreKept(w *world, id string) {
	want := w.model.live.entries[id]
	got, exists := w.process.core.Device(devices.ID(id))
	scheduled := got.Schedule != nil && got.Schedule.Enabled
	if exists != want.exists || scheduled != (want.own != nil && !want.own.disabled) || string(got.Group) != want.group || (exists && revisionOf(got.Revision) != want.revision) {
		w.fail("an answered change is never lost", "%s has exists=%v scheduled=%v revision=%d, want %+v", id, exists, scheduled, revisionOf(got.Revision), want)
	}
}

func sharedChangesAreKept(w *world) {
	const invariant = "an answered change is never lost"
	for _, name := range groupNames {
		if group, _ := w.process.core.Group(devices.GroupName(name)); (group.Schedule != nil) != (w.model.live.groups[name].plan != nil) {
			w.fail(invariant, "the schedule of %s exists: %v", name, group.Schedule != nil)
		}
	}
	for _, name := range calendarNames {
		if exists := len(w.process.core.Calendars(schedule.CalendarName(name))) > 0; exists != w.model.live.calendars[name].exists {
			w.fail(invariant, "the calendar %s exists: %v", name, exists)
		}
	}
}

func wantedIsSent(w *world, d *device) {
	if !w.local.up || w.local.stalled || w.model.isIdle(d.id) {
		return
	}
	sent, wishes := w.model.debts[d.id], w.wanted(d.id)
	met := func(x wish) bool {
		told := x.state == sent.last && (!isNative(d.id) || x.endsAt(sent.lastUntil)) && d.toldInSession == w.local.session+1
		return x.state == none || told || (x.state == on && w.model.mayWait(d.id, w.moment()))
	}
	if slices.ContainsFunc(wishes, met) {
		return
	}
	invariant := "an on waits only for its circuit or its back-off"
	if wishes[0].state == off {
		invariant = "no off waits"
	}
	w.fail(invariant, "%s was last sent %q, want %v on this connection", d.id, sent.last, wishes)
}

func nothingIsAbandoned(w *world, d *device) {
	wishes := w.wanted(d.id)
	if w.model.debts[d.id].owed && wishes[0].state != on {
		w.fail("nothing is left on with no one responsible", "%s was sent on, and has confirmed no off since", d.id)
	}
}

func deviceConverges(w *world, d *device) {
	wishes := w.wanted(d.id)
	if !slices.ContainsFunc(wishes, func(x wish) bool { return x.state == none || x.state == stateOf(d.on) }) {
		w.fail("every device converges", "%s is %s, want %v", d.id, stateOf(d.on), wishes)
	}
}

func statusConverges(w *world, id string) {
	const invariant = "retained statuses converge"
	e, payload := w.model.live.entries[id], w.cloud.retained[w.config.prefix()+"devices/"+id+"/status"]
	if e.exists != (len(payload) > 0) {
		w.fail(invariant, "%s exists: %v, but its status is %q", id, e.exists, payload)
	}
	if !e.exists || w.config.plugFor(e.address) == "" {
		return
	}
	var got struct {
		Wanted, Reported    state
		Reason              string
		Confirmed, Modified bool
		Revision            int
	}
	must(0, json.Unmarshal(payload, &got))
	wishes := w.model.decide(seat{id, w.config.plugFor(e.address)}, w.moment())
	decided := slices.ContainsFunc(wishes, func(x wish) bool { return x.state == got.Wanted && x.reason == got.Reason })
	settled := got.Wanted == none || (got.Confirmed && got.Reported == got.Wanted)
	if !decided || !settled || got.Revision != e.revision || got.Modified != e.modified {
		w.fail(invariant, "got %s, want %v and %+v", payload, wishes, e)
	}
}

func alertsEnd(w *world) {
	const invariant = "alerts end with their causes"
	var status struct{ Alerts []alert }
	must(0, json.Unmarshal(w.cloud.retained[w.config.prefix()+"status"], &status))
	var listed []string
	for _, a := range status.Alerts {
		listed = append(listed, a.name())
	}
	slices.Sort(listed)
	standing := w.standingAlerts(listed)
	if !slices.Equal(listed, standing) {
		w.fail(invariant, "the status lists %v, want %v", listed, standing)
	}
	for _, name := range slices.Sorted(maps.Keys(w.cloud.alerts)) {
		if raised := w.cloud.alerts[name].raised; raised != slices.Contains(standing, name) {
			w.fail(invariant, "the last event of %s has raised=%v, but these stand: %v", name, raised, standing)
		}
	}
}

// standingAlerts names those that only a person or an edge can end. Where an order may or may not stand, listed decides.
func (w *world) standingAlerts(listed []string) []string {
	names := w.model.calendarAlerts(w.moment())
	for _, o := range w.orders {
		id := w.model.live.owners[o.address]
		name := alert{Kind: string(o.act), Device: id}.name()
		if id != "" && o.state == off && (o.act == tripping || o.act == pressing) && (o.binding || slices.Contains(listed, name)) {
			names = append(names, name)
		}
	}
	for _, id := range w.model.live.owners {
		if late := (alert{Kind: "late", Device: id}).name(); w.model.heats && slices.Contains(listed, late) {
			names = append(names, late)
		}
	}
	if id := w.model.live.owners[acmeTopic]; id != "" && w.config.edition == "" { // it cannot be reached or heard
		unconfirmed, offline := alert{Kind: "unconfirmed", Device: id}.name(), alert{Kind: "offline", Device: id}.name()
		if w.model.claims[id].state != none || slices.Contains(listed, unconfirmed) {
			names = append(names, unconfirmed)
		}
		if slices.Contains(listed, offline) {
			names = append(names, offline)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
