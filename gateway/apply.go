package gateway

import (
	"cmp"
	"slices"
	"sync"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/internal/catalog"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/store"
)

// apply brings the units in line with a committed draft.
func (c *Core) apply(d *catalog.Draft) {
	if len(d.Batch.Calendars) > 0 || d.Batch.Site != nil {
		c.plan.sweepAll()
	}
	ids := sortedKeys(d.Batch.Devices)
	count := len(c.units.byID)

	claimed := sync.OnceValue(func() map[string]bool {
		topics := map[string]bool{}
		for _, row := range d.Batch.Devices {
			if row != nil {
				topics[c.catalog.CommandTopic(row.Address)] = true
			}
		}
		return topics
	})
	// No command may follow from half a commit. So this gives no way while a device
	// has its old row under new groups or calendars, or a switch awaits its heir.
	shared, lastTied := len(d.Batch.Groups)+len(d.Batch.Calendars) > 0 || d.Batch.Site != nil, -1
	moved, vacated, stays := map[devices.ID]*unit{}, map[string]*unit{}, map[devices.ID]bool{}
	// Every switch is vacated before any is occupied, since devices may swap.
	for i, id := range ids {
		if !shared && lastTied < 0 {
			c.clock.GiveWay()
		}
		row, u := d.Batch.Devices[id], c.units.byID[id]
		if u != nil && shared {
			lastTied = max(lastTied, i)
		}
		if u == nil || row != nil && row.Address == u.Address {
			continue
		}
		topic := c.catalog.CommandTopic(u.Address)
		if claimed()[topic] {
			lastTied = len(ids)
		} else if (c.writes.locks[id] != nil || d.Merge(id, u.memory).Fault != nil) && (row == nil || !c.catalog.Returns(u.Address, row.Address)) {
			stays[id] = true // a lock or a fault came meanwhile, and no heir takes it over
			c.save(u)
			c.update(u)
			continue
		}
		moved[id], vacated[topic] = u, u
		c.vacate(u)
	}
	for i, id := range ids {
		if i > lastTied {
			c.clock.GiveWay()
		}
		if row := d.Batch.Devices[id]; row != nil && !stays[id] {
			c.applyDevice(d, row, moved[id], vacated)
		}
	}
	topics := slices.Concat(sortedKeys(d.Batch.Releases), sortedKeys(vacated))
	slices.Sort(topics)
	for _, topic := range slices.Compact(topics) {
		c.clock.GiveWay()
		u := c.units.byTopic.at(topic)
		released := u != nil && u.released
		if released != (d.Batch.Releases[topic] != nil) {
			c.writes.releases[topic] = struct{}{} // it was known to be off, its device stayed, or it came on meanwhile
		}
		if released {
			c.update(u)
		}
	}
	for _, name := range sortedKeys(d.Batch.Groups) {
		c.replanGroup(name)
	}
	if len(moved) > 0 {
		c.promoteSeconds()
		c.watchBridges()
	}
	c.publisher.stale = c.publisher.stale || len(c.units.byID) != count
}

// applyDevice takes a committed row. old is the device at its last address, if
// it has moved. vacated has the devices that have just left their switches.
func (c *Core) applyDevice(d *catalog.Draft, row *store.DeviceRow, old *unit, vacated map[string]*unit) {
	u, lock := c.units.byID[row.ID], c.writes.locks[row.ID]
	if u == nil {
		u = &unit{Device: row.Device}
		if old != nil {
			u.memory.Fault, u.memory.Hold, u.memory.Overrides = old.memory.Fault, old.memory.Hold, old.memory.Overrides
		}
		if last := vacated[c.catalog.CommandTopic(row.Address)]; last != nil { // what keeps a plug off stays with it
			left := d.Merge(last.ID, last.memory)
			lock, u.memory.Fault = cmp.Or(lock, c.writes.locks[last.ID]), cmp.Or(left.Fault, u.memory.Fault)
			u.memory.Hold = rules.InheritHold(u.memory.Hold, last.memory.Hold)
		}
		c.occupy(u)
	}
	if d.Adopts(u.ID) {
		u.relay.SetOwed(true)
	}
	if c.catalog.ScheduleOf(&u.Device) != c.catalog.ScheduleOf(&row.Device) && !u.relay.Confirmed() {
		u.relay.Resend(c.clock.Uptime) // a new schedule does not wait out an old back-off
	}
	if row.Lock != nil && row.Lock != u.Lock {
		u.relay.Resend(c.clock.Uptime) // someone is about to open it, so ask afresh
		c.monitors.check(u)
	}
	if u.Watts != row.Watts {
		c.journal.Close(u.subject(c.deviceLinkUp))
	}
	c.catalog.Move(&u.Device, &row.Device)
	changed := u.Changed
	u.advertised = u.advertised && u.Name == row.Name
	u.Device, u.memory = row.Device, d.Merge(u.ID, u.memory)
	if lock != nil {
		u.Lock, u.Changed = lock, max(changed, row.Changed)+1 // so that no etag from before that lock matches
	}
	c.update(u)
	if u.memory != row.Memory || u.Lock != row.Lock {
		c.save(u)
	}
}

// replanGroup covers members with schedules of their own too, since those may follow the group's calendars.
func (c *Core) replanGroup(name devices.GroupName) {
	members := c.catalog.MemberIDs(name)
	for _, id := range members {
		c.clock.GiveWay()
		if u := c.units.byID[id]; u.Schedule == nil && !u.relay.Confirmed() {
			u.relay.Resend(c.clock.Uptime)
		}
	}
	if len(members) > sliceSize {
		c.plan.sweepAll()
		return
	}
	for _, id := range members {
		c.update(c.units.byID[id])
	}
}
