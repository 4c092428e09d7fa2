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

	moved, vacated := map[devices.ID]*unit{}, map[string]*unit{}
	// Every switch is vacated before any is occupied, since devices may swap.
	for _, id := range ids {
		row, u := d.batch.Devices[id], c.byID[id]
		switch {
		case u == nil, row != nil && row.Address == u.Address:
		case row == nil && d.latchedMeanwhile(u):
			c.save(u) // it stays, so that its plug does
			c.look(u)
		default:
			moved[id], vacated[c.commandTopic(u.Address)] = u, u
			c.vacate(u)
		}
	}
	if c.outbox.unsent() > d.firstClearing {
		d.postClearings() // some went out while their devices still existed
	}
	for _, id := range ids {
		if row := d.batch.Devices[id]; row != nil {
			c.applyDevice(d, row, moved[id], vacated)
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
	if len(moved) > 0 {
		c.watchBridges()
	}
	c.statusStale = c.statusStale || len(c.byID) != count
}

// latchedMeanwhile says that a lock or a fault came while the draft was being written.
func (d *draft) latchedMeanwhile(u *unit) bool {
	return d.held[u.ID] != nil || d.ends[u.ID].in(u.memory).Fault != nil
}

// applyDevice takes a committed row. old is the device at its last address, if
// it has moved. vacated has the devices that have just left their switches.
func (c *Core) applyDevice(d *draft, row *store.DeviceRow, old *unit, vacated map[string]*unit) {
	u, lock := c.byID[row.ID], d.held[row.ID]
	if u == nil {
		u = &unit{Device: row.Device}
		if old != nil {
			u.memory.Fault, u.memory.Hold, u.memory.Overrides = old.memory.Fault, old.memory.Hold, old.memory.Overrides
		}
		if last := vacated[c.commandTopic(row.Address)]; last != nil { // what keeps a plug off stays with it
			left := d.ends[last.ID].in(last.memory)
			lock, u.memory.Fault = cmp.Or(lock, d.held[last.ID]), cmp.Or(left.Fault, u.memory.Fault)
			if last.memory.Hold.Is(devices.Off) {
				u.memory.Hold = last.memory.Hold
			}
		}
		c.occupy(u)
	}
	if c.scheduleOf(&u.Device) != c.scheduleOf(&row.Device) && !u.relay.Confirmed() {
		u.relay.Resend(c.uptime) // a new schedule does not wait out an old back-off
	}
	if row.Lock != nil && row.Lock != u.Lock {
		u.relay.Resend(c.uptime) // someone is about to open it, so ask afresh
	}
	c.describeAs(u, row.Device)
	u.memory = d.ends[u.ID].in(u.memory)
	if overrides, set := d.overrides[u.ID]; set {
		u.memory.Overrides = overrides
	}
	if lock != nil {
		u.Lock = lock
	}
	c.look(u)
	if u.memory != row.Memory || u.Lock != row.Lock {
		c.save(u)
	}
}

// sortedKeys keeps the order of work, and so of commands, repeatable.
func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }
