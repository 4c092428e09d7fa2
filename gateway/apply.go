package gateway

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tapwheel/tapwheel/store"
)

// apply makes a committed draft the live state.
func (c *Core) apply(d *draft) {
	for target, revision := range d.batch.Revisions {
		c.setRevision(target, revision)
	}
	c.repeats.committed(d.batch.Applied)
	c.outbox.saved(d.batch.Outbox)
	ids := sortedKeys(d.batch.Devices)
	count := len(c.byID)

	// Every switch is vacated before any is occupied, since devices may swap.
	for _, id := range ids {
		row, u := d.batch.Devices[id], c.byID[id]
		if u != nil && (row == nil || row.Address != u.Address) {
			c.vacate(u)
		}
	}
	if c.outbox.unsent() > d.firstClearing {
		d.postClearings() // some went out while their devices still existed
	}
	for _, id := range ids {
		if row := d.batch.Devices[id]; row != nil {
			c.applyDevice(row)
		}
	}
	for _, topic := range sortedKeys(d.batch.Releases) {
		if u := c.byTopic[topic]; u != nil && u.orphan {
			c.look(u)
		} else if d.batch.Releases[topic] != nil {
			c.writes.releases[topic] = struct{}{} // it was known to be off
		}
	}
	c.statusStale = c.statusStale || len(c.byID) != count
}

func (c *Core) applyDevice(row *store.DeviceRow) {
	u := c.byID[row.ID]
	if u == nil {
		u = &unit{Device: row.Device}
		c.occupy(u)
	}
	if u.Schedule != row.Schedule && !u.relay.Confirmed() {
		u.relay.Resend(c.uptime) // a new schedule does not wait out an old back-off
	}
	u.Device = row.Device
	c.look(u)
	if u.memory != row.Memory {
		c.save(u)
	}
}

// sortedKeys keeps the order of work, and so of commands, repeatable.
func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }
