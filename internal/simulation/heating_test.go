package simulation

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
)

// In a heating week, schedules may have ready, and one circuit has room for one heater.
// No plug has a meter or a warmup, so each counts for 3,000 W, for an hour.
const (
	limitedCircuit = "east"
	limitedWatts   = 4000
	warmupLength   = time.Hour
	earliestStart  = 4 * time.Hour
)

func (m *model) isLimited(id string) bool {
	return m.heats && m.live.entries[id].circuit == limitedCircuit
}

// crowd puts every device on the limited circuit, with hours that overlap and open soon.
func (w *world) crowd() {
	if !w.model.heats || w.oneIn(3) {
		return
	}
	w.sendEach("device", deviceIDs, func(id string) (object, change) {
		return object{"device": id, "circuit": limitedCircuit}, setDevice{id: id, circuit: new(limitedCircuit)}
	})
	opens := (time.Duration(w.wall().In(w.model.zone).Hour()+1+w.rand.IntN(5)) * time.Hour) % day
	w.sendEach("schedule", deviceIDs, func(id string) (object, change) {
		return w.spell(id, plan{ready: !w.oneIn(3), windows: []window{{days: "1111111", on: opens, off: (opens + 9*time.Hour) % day}}})
	})
}

// byBudget takes the gateway's word that a device waits. waitsAreNeeded holds it to that word.
func (m *model) byBudget(s seat, _ moment) wish {
	if claim := m.claims[s.id]; claim.reason == "budget" && m.isLimited(s.id) {
		return wish{state: off, reason: "budget"}
	}
	return wish{}
}

// opensIn is how long it is until the opening that a device could be warming up for.
func (m *model) opensIn(id string, now time.Time) (time.Duration, bool) {
	e := m.live.entries[id]
	if !e.scheduled() || !e.schedule.ready || !m.trusted {
		return 0, false
	}
	isOn, edge := e.schedule.at(now)
	return edge.Sub(now), !isOn && !edge.IsZero() && edge.Sub(now) <= earliestStart
}

// byWarmup allows one only before an opening. warmupsAreTimely says when there must be one, and when none.
func (m *model) byWarmup(s seat, now moment) wish {
	if _, soon := m.opensIn(s.id, now.wall); soon && m.claims[s.id].reason == "warmup" {
		return wish{state: on, reason: "warmup", anyUntil: true}
	}
	return wish{}
}

func warmupsAreTimely(w *world) {
	m, now := w.model, w.wall()
	for id, claim := range m.claims {
		wait, soon := m.opensIn(id, now)
		address := m.live.entries[id].address
		if o, found := w.orders.keepingOff(address, now.Add(wait)); found && o.act != pressing && claim.reason == "warmup" {
			w.fail("what keeps a window off keeps its warm-up off", "%s warms up despite %v", id, o)
		}
		opposed := slices.ContainsFunc(w.orders, func(o order) bool { return o.address == address })
		if soon && wait <= warmupLength && !opposed && !w.isLocking(id) && claim.reason != "warmup" && claim.reason != "budget" {
			w.fail("a warm-up is never shorter than it must be", "%s is wanted %v, %v before its opening", id, claim, wait)
		}
	}
}

// waitsAreNeeded holds that only what would be on waits, and only for a plug that may be on, or for its own return.
func waitsAreNeeded(w *world) {
	m := w.model
	for id, claim := range m.claims {
		if claim.reason != "budget" {
			continue
		}
		e := m.live.entries[id]
		_, wanted := m.opensIn(id, w.wall())
		if e.scheduled() && m.trusted && !wanted {
			wanted, _ = e.schedule.at(w.wall())
		}
		if !wanted && !slices.ContainsFunc(w.orders, func(o order) bool { return o.address == e.address && o.state == on }) {
			w.fail("only what is wanted on waits", "%s waits", id)
		}
		if !w.calm || w.now < w.calmSince+calmLength || m.config.plugFor(e.address) == "" {
			continue
		}
		held := false
		for other, claim := range m.claims {
			held = held || (m.isLimited(other) && (claim.state == on || m.config.plugFor(m.live.entries[other].address) == "" || w.isOn(other)))
		}
		if !held && w.now > w.lastPause+5*time.Minute {
			w.fail("nothing waits on an idle circuit", "%s waits", id)
		}
	}
}

// ranWhileWaiting lets the gateway owe an off for what it may have taken for a press, and has yet to undo.
func (m *model) ranWhileWaiting(plug string) {
	d := m.debts[plug]
	d.suspected = true
	m.debts[plug] = d
}

// pressedWhileWaiting takes a press that is undone at once. It may still renew, or end, the hold that was waiting.
func (w *world) pressedWhileWaiting(d *device, id string) {
	device, _ := w.process.core.Device(devices.ID(id))
	w.pressed(d, on, slices.ContainsFunc(device.Why.Rules, func(o api.Opinion) bool { return o.Reason == devices.ReasonButton }))
}

// brokenOff gives the opening that a press off holds through. Whether a warm-up had begun, perhaps beneath an override, is the gateway's word.
func (w *world) brokenOff(id string) time.Time {
	wait, soon := w.model.opensIn(id, w.wall())
	if !soon {
		return time.Time{}
	}
	opening := w.wall().Add(wait)
	device, _ := w.process.core.Device(devices.ID(id))
	if slices.ContainsFunc(device.Why.Rules, func(o api.Opinion) bool { return o.Reason == devices.ReasonButton && o.Until.Equal(opening) }) {
		return time.Time{}
	}
	return opening
}

func (o order) heldFrom(now moment) moment {
	if now.wall.Before(o.through) {
		now.wall = o.through
	}
	return now
}

func (w *world) isOn(id string) bool {
	return slices.ContainsFunc(w.devices, func(d *device) bool { return d.on && w.model.ownerOf(d.id) == id })
}

// start is the gateway's last switching on of a device, on the limited circuit.
type start struct {
	at      time.Duration
	process *process
	entry   entry
}

// checkBudget holds each on that closes a relay to what the gateway did itself: no other that it still wants on is in its first hour.
func (w *world) checkBudget(d *device, c command) {
	m, id := w.model, w.model.ownerOf(d.id)
	if c.State == off || !m.isLimited(id) {
		if delete(w.starts, id); m.claims[id].reason == "budget" {
			w.lastPause = w.now
		}
		return
	}
	if m.debts[d.id].last == on || m.plugs[d.id].knownOn {
		return
	}
	for other, s := range w.starts {
		same := s.process == w.process && m.isLimited(other) && s.entry.details == m.live.entries[other].details
		if other != id && same && m.claims[other].state == on && m.debts[m.config.plugFor(s.entry.address)].last == on && w.now < s.at+warmupLength {
			w.fail("no switch-on takes a circuit over its limit", "%s came %v after %s", id, w.now-s.at, other)
		}
	}
	w.starts[id] = start{w.now, w.process, m.live.entries[id]}
}
