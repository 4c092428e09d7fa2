package gateway

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
)

// apply makes a committed draft the live state.
func (c *Core) apply(d *draft) {
	for target, revision := range d.batch.Revisions {
		c.setRevision(target, revision)
	}
	c.repeats.committed(d.batch.Applied)
	c.outbox.saved(d.batch.Outbox)
	c.applyGroups(d)
	c.applyCalendars(d)
	ids := sortedKeys(d.batch.Devices)
	count := len(c.byID)

	moved := map[devices.ID]*unit{}
	// Every switch is vacated before any is occupied, since devices may swap.
	for _, id := range ids {
		row, u := d.batch.Devices[id], c.byID[id]
		if u != nil && (row == nil || row.Address != u.Address) {
			moved[id] = u
			c.vacate(u)
		}
	}
	if c.outbox.unsent() > d.firstClearing {
		d.postClearings() // some went out while their devices still existed
	}
	for _, id := range ids {
		if row := d.batch.Devices[id]; row != nil {
			c.applyDevice(d, row, moved[id])
		}
	}
	for _, topic := range sortedKeys(d.batch.Releases) {
		if u := c.byTopic[topic]; u != nil && u.orphan {
			c.look(u)
		} else if d.batch.Releases[topic] != nil {
			c.writes.releases[topic] = struct{}{} // it was known to be off
		}
	}
	for _, name := range sortedKeys(d.batch.Groups) {
		c.replanGroup(name)
	}
	c.statusStale = c.statusStale || len(c.byID) != count
}

// applyDevice takes a committed row. old is the device at its last address, if it has moved.
func (c *Core) applyDevice(d *draft, row *store.DeviceRow, old *unit) {
	u := c.byID[row.ID]
	if u == nil {
		u = &unit{Device: row.Device}
		if old != nil {
			u.memory.Fault, u.memory.Hold, u.freshHold = old.memory.Fault, old.memory.Hold, old.freshHold
			u.memory.Override = old.memory.Override
		}
		c.occupy(u)
	}
	if c.scheduleOf(&u.Device) != c.scheduleOf(&row.Device) && !u.relay.Confirmed() {
		u.relay.Resend(c.uptime) // a new schedule does not wait out an old back-off
	}
	if u.Lock == nil && row.Lock != nil {
		u.relay.Resend(c.uptime) // someone is about to open it, so ask afresh
	}
	c.describeAs(u, row.Device)
	u.memory = d.ends[u.ID].in(u.memory)
	if override, set := d.overrides[u.ID]; set {
		u.memory.Override = override
	}
	if lock := d.held[u.ID]; lock != nil {
		u.Lock = lock
	}
	c.look(u)
	if u.memory != row.Memory || u.Lock != row.Lock {
		c.save(u)
	}
}

// sortedKeys keeps the order of work, and so of commands, repeatable.
func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }
