package simulation

import (
	"slices"

	"github.com/tapwheel/tapwheel/devices"
)

// These invariants speak of plugs and people. They do not say how the gateway
// ranks or stores what it is asked, so a wrong rule cannot satisfy them.

// checkSent takes each command at the plug that listens to its topic.
func (w *world) checkSent(d *device, sent state) {
	if d.awaitsOff = sent == on; sent != on {
		return
	}
	if slices.Contains(w.leftOff, d.address) {
		w.fail("an off, a lock or a booking never causes an on", "%s was sent on", d.id)
	}
	if o, found := w.orders.keepingOff(d.address, w.wall()); found {
		w.fail(o.promise(), "%s was sent on despite %v", d.id, o)
	}
}

func (o order) promise() string {
	if o.bars() {
		return "a plug that was locked or tripped is sent no on until someone who had seen that ends it"
	}
	return "an off lasts until someone who had seen it ends it"
}

// cautious says that a deed asks for nothing to be on yet.
func (w *world) cautious(d deed) bool {
	if d.state == on {
		return d.booked && w.wall().Before(d.from)
	}
	return d.state == off && (d.booked || d.until.IsZero() || w.wall().Before(d.until))
}

// notWantedOn lists the addresses at which no on is on its way.
func (w *world) notWantedOn() (addresses []string) {
	for address, id := range w.model.live.owners {
		// An off for one heater makes room, and changes the plan, for the others on its circuit.
		_, soon := w.model.opensIn(id, w.wall())
		if claim := w.model.claims[id]; claim.state != on && claim.reason != "budget" && (!soon || !w.model.isLimited(id)) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

func ordersAreObeyed(w *world) {
	m, now := w.model, w.wall()
	for _, o := range w.orders {
		id := m.live.owners[o.address]
		if !o.binding || id == "" {
			continue
		}
		claim := m.claims[id]
		if o.state == on && claim.state != on && claim.reason != "budget" && o.covers(now) && (m.trusted || o.fresh) && !w.isLocking(id) {
			w.fail("an on that nobody opposes is obeyed", "%s is wanted %v despite %v", id, claim, o)
		}
		if keeping, found := w.orders.keepingOff(o.address, now); found && claim.state != off {
			w.fail(keeping.promise(), "%s is wanted %v despite %v", id, claim, keeping)
		}
	}
}

// reasonsAreTrue holds that whatever outranks a schedule was asked for, and ends on time.
func reasonsAreTrue(w *world) {
	m, now := w.model, w.wall()
	for id, claim := range m.claims {
		explains := func(o order) bool {
			over := o.act == overriding && (m.trusted || o.fresh) && !now.Before(o.until)
			timely := o.state == off && !over && (o.began != 0 || !o.booked || o.covers(now))
			if o.state == on {
				timely = (m.trusted || o.fresh) && (o.act == pressing || o.covers(now))
			}
			return o.address == m.live.entries[id].address && string(o.act) == claim.reason && o.state == claim.state && timely
		}
		heldLock := claim.reason == string(locking) && w.isLocking(id)
		if claim.isPeoples() && !heldLock && !slices.ContainsFunc(w.orders, explains) {
			w.fail("nothing outranks a schedule unasked", "%s is wanted %v", id, claim)
		}
	}
}

func offFollowsOn(w *world, d *device) {
	status, _ := w.process.core.DeviceStatus(devices.ID(w.model.ownerOf(d.id)))
	if d.awaitsOff && status.Wanted != devices.On {
		w.fail("every plug that was sent on is later sent off", "%s was not, and nothing wants it on", d.id)
	}
}
