package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// device returns a copy of a device's row, or nil if there is no such device.
func (d *draft) device(id devices.ID) *store.DeviceRow {
	if row, staged := d.batch.Devices[id]; staged {
		if row == nil {
			return nil
		}
		return new(*row)
	}
	if u := d.core.byID[id]; u != nil {
		return d.core.rowOf(u)
	}
	return nil
}

// existing is device for a verb that creates nothing.
func (d *draft) existing(id devices.ID) (*store.DeviceRow, *Error) {
	d.subject = id
	if row := d.device(id); row != nil {
		return row, nil
	}
	return nil, Errorf(CodeNotFound, "device", "there is no device %q; ids are case-sensitive", id)
}

// deviceOrNew is device for a verb that creates what it names.
func (d *draft) deviceOrNew(id devices.ID) *store.DeviceRow {
	d.subject = id
	if row := d.device(id); row != nil {
		return row
	}
	address := devices.Address{Profile: devices.Native, Topic: string(id)}
	return &store.DeviceRow{Device: store.Device{ID: id, Address: address}}
}

// setDevice stages a device's new row, or its removal if that is nil, along
// with any debt that the change would otherwise lose.
func (d *draft) setDevice(id devices.ID, after *store.DeviceRow) {
	before := d.device(id)
	owed := before != nil && (before.Owed || canSwitchOn(before, d.scheduleOf(before)))
	moved := before == nil || after == nil || before.Address != after.Address
	if moved {
		d.moveClaim(before, after)
	}
	if moved && owed {
		release := &store.Release{Device: id, Address: before.Address, Since: before.ReleaseSince}
		put(d, d.batch.Releases, d.core.commandTopic(before.Address), release)
	}
	if after != nil {
		if moved {
			owed, after.ReleaseSince = d.takeRelease(after.Address), time.Time{}
		}
		if d.scheduleOf(after) != d.scheduleOf(before) {
			after.QuietUntil = d.quietUntil(after)
		}
		after.Owed = owed && !impliesDebt(&after.Device, d.scheduleOf(after))
		if after.Group != "" && (before == nil || before.Group != after.Group) {
			d.joined[after.Group] = append(d.joined[after.Group], id)
		}
	}
	if before == nil {
		d.outcome.Created++
	}
	d.counts.devices += presence(after) - presence(before)
	d.moveUses(ownSchedule(before), ownSchedule(after))
	put(d, d.batch.Devices, id, after)
}

func ownSchedule(row *store.DeviceRow) *schedule.Schedule {
	if row == nil {
		return nil
	}
	return row.Schedule
}

func (d *draft) moveClaim(before, after *store.DeviceRow) {
	if before != nil {
		topic := d.core.commandTopic(before.Address)
		put(d, d.claims, topic, d.claims[topic]-1)
	}
	if after != nil {
		topic := d.core.commandTopic(after.Address)
		put(d, d.claims, topic, d.claims[topic]+1)
		d.claimed = append(d.claimed, claim{topic, d.item})
	}
}

// ending names the parts of a device's memory that a request ends. The rest
// of its memory may change while the commit is under way, and is kept.
type ending uint8

const (
	endsFault ending = 1 << iota
	endsHold
)

func (e ending) in(memory store.Memory) store.Memory {
	if e&endsFault != 0 {
		memory.Fault = nil
	}
	if e&endsHold != 0 {
		memory.Hold = nil
	}
	return memory
}

func (d *draft) end(row *store.DeviceRow, e ending) {
	row.Memory = e.in(row.Memory)
	put(d, d.ends, row.ID, d.ends[row.ID]|e)
}

// takeRelease removes the release at an address, and says if there was one.
func (d *draft) takeRelease(address devices.Address) bool {
	topic := d.core.commandTopic(address)
	release, staged := d.batch.Releases[topic]
	if !staged {
		release = d.core.releaseAt(topic)
	}
	if release != nil {
		put(d, d.batch.Releases, topic, nil)
	}
	return release != nil
}

// hasEndedRules says a device's row holds something that has had its time.
func (c *Core) hasEndedRules(d *store.Device) bool {
	if d.QuietUntil.IsZero() || !c.trust.trusted {
		return false
	}
	if !c.isScheduled(d) {
		return true
	}
	_, nextEdge := c.timetableOf(d).At(c.now.Wall)
	return !isQuiet(d, c.now.Wall, nextEdge)
}

// rowOf gives a unit as it should be stored now.
func (c *Core) rowOf(u *unit) *store.DeviceRow {
	row := &store.DeviceRow{Device: u.Device, Memory: u.memory}
	if c.hasEndedRules(&row.Device) {
		row.QuietUntil = time.Time{}
	}
	return row
}
