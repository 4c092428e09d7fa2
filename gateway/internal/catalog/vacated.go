package catalog

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/store"
)

// A plug that someone turned off must not start under another device's name. So
// its offs stay with it when its device leaves. They switch nothing while it has none.

// forgetVacatedEvery spares most commits a walk over those plugs.
const forgetVacatedEvery = 24 * time.Hour

func (r *reader) stillOff(memory store.Memory) *store.Vacated {
	return rules.Vacate(memory, r.clock.Wall, r.clock.Trusted())
}

func (r *reader) keptOff(row *store.DeviceRow) bool {
	return r.facts(row).Latched() || r.stillOff(row.Memory) != nil
}

// inherit gives a device what of another memory still keeps its plug off.
func (r *reader) inherit(row *store.DeviceRow, from store.Memory) {
	if left := r.stillOff(from); left != nil {
		row.Memory = rules.Inherit(row.Memory, left)
	}
}

func (d *Draft) vacate(topic string, memory store.Memory) {
	if left := d.stillOff(memory); left != nil && len(d.vacated) < MaxDevices {
		put(d, d.Batch.Vacated, topic, left)
	}
}

// passOffs gives each device that has come to a plug what keeps that off, under any of its names.
func (d *Draft) passOffs() *api.Error {
	for _, claim := range d.claimed {
		d.clock.GiveWay()
		if !d.holds(claim) {
			continue
		}
		var offs []store.Memory
		comer := d.peek(claim.device)
		for _, topic := range d.profiles.names(claim.topic) {
			if left := overlaid(d.Batch.Vacated, d.vacated, topic); left != nil && d.profiles.share(claim.topic, topic, comer.Profile) {
				put(d, d.Batch.Vacated, topic, nil)
				offs = append(offs, left.Memory())
			}
		}
		for _, other := range d.sharers(comer) {
			offs = append(offs, other.Memory)
		}
		if offs == nil {
			continue
		}
		row := d.Row(claim.device)
		hold := row.Hold
		for _, memory := range offs {
			d.inherit(row, memory)
		}
		if len(row.Overrides.All()) > 2*rules.MaxBookings {
			d.item = claim.item
			return api.Refusal(api.CodeTooLarge, "topic", "limit.bookings", row.ID, rules.MaxBookings)
		}
		if row.Hold != hold {
			d.inheritHold(row, row.Hold)
		}
		put(d, d.overrides, row.ID, row.Overrides)
		put(d, d.Batch.Devices, row.ID, row)
	}
	return nil
}

// Arrivals is passOffs for the plugs that a start or a new configuration has given to devices. It also
// passes locks and faults, since nothing can be refused. shared says that some plug has two devices.
// The caller must take and save the rows that it gives.
func (c *Catalog) Arrivals(edits Edits, shared bool) map[devices.ID]*store.DeviceRow {
	rows := map[devices.ID]*store.DeviceRow{}
	rowOf := func(id devices.ID) *store.DeviceRow {
		rows[id] = cmp.Or(rows[id], c.devices.Row(id))
		return rows[id]
	}
	for _, topic := range slices.Sorted(maps.Keys(c.vacated)) {
		left := c.vacated[topic]
		for _, name := range c.profiles.names(topic) {
			if heir, _ := c.devices.At(name); heir != nil && c.profiles.share(name, topic, heir.Profile) {
				c.inherit(rowOf(heir.ID), left.Memory())
				delete(c.vacated, topic)
				c.passedOn = append(c.passedOn, topic)
			}
		}
	}
	if len(edits) == 0 && !shared {
		return rows
	}
	for d := range c.devices.All() {
		off := c.devices.Row(d.ID)
		if !c.keptOff(off) {
			continue
		}
		topic := c.CommandTopic(off.Address)
		for _, name := range c.profiles.names(topic) {
			if heir, _ := c.devices.At(name); heir != nil && heir.ID != off.ID && (name == topic || edits.has(off.Profile) || edits.has(heir.Profile)) {
				row := rowOf(heir.ID)
				row.Lock, row.Fault = cmp.Or(row.Lock, off.Lock), cmp.Or(row.Fault, off.Fault)
				c.inherit(row, off.Memory)
			}
		}
	}
	return rows
}

// forgetVacated drops the plugs whose offs are over.
func (d *Draft) forgetVacated() {
	if d.clock.Uptime < d.forgetVacatedAt {
		return
	}
	d.forgetVacatedAt = d.clock.Uptime + forgetVacatedEvery
	for topic, left := range d.vacated {
		if d.stillOff(left.Memory()) == nil {
			d.Batch.Vacated[topic] = nil
		}
	}
}

// Retime is [rules.Retime] for what was left at plugs.
func (c *Catalog) Retime(change rules.Retiming) {
	for topic, left := range c.vacated {
		memory := rules.Retime(left.Memory(), change)
		c.vacated[topic] = &store.Vacated{Hold: memory.Hold, Overrides: memory.Overrides}
	}
}
