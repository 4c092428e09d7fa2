package gateway

import (
	"cmp"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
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
	return nil, target{device: id}.missing()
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
	owed := before != nil && (before.Owed || rules.CanSwitchOn(d.facts(before, d.scheduleOf(before))))
	moved := before == nil || after == nil || before.Address != after.Address
	if moved {
		d.moveClaim(before, after)
	}
	if moved && owed && d.core.profile(before.Profile) != nil { // else its orphan has the debt already
		release := &store.Release{Device: id, Address: before.Address, Since: before.ReleaseSince}
		put(d, d.batch.Releases, d.core.commandTopic(before.Address), release)
	}
	if after != nil {
		after.Changed = max(after.Changed+1, d.core.now.Wall.UnixNano())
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
		d.claimed = append(d.claimed, claim{topic, after.ID, d.item})
	}
}

// ending names what requests end of a device's memory. A fault or a press off
// that comes while the commit is under way was not seen, and is kept.
type ending struct {
	fault      *store.Fault
	pressedOn  bool
	pressedOff *store.Hold
}

func (e ending) in(memory store.Memory) store.Memory {
	if memory.Fault == e.fault {
		memory.Fault = nil
	}
	if hold := memory.Hold; (e.pressedOn && hold.Is(devices.On)) || (e.pressedOff != nil && hold.Is(devices.Off) && hold.Since.Equal(e.pressedOff.Since)) {
		memory.Hold = nil
	}
	return memory
}

func (d *draft) endFault(row *store.DeviceRow) {
	e := d.ends[row.ID]
	e.fault, row.Fault = cmp.Or(row.Fault, e.fault), nil
	put(d, d.ends, row.ID, e)
}

func (d *draft) endHold(row *store.DeviceRow) {
	e := d.ends[row.ID]
	if e.pressedOn = true; row.Hold.Is(devices.Off) {
		e.pressedOff = row.Hold
	}
	row.Hold = nil
	put(d, d.ends, row.ID, e)
}

// checkLeaving refuses to part a device from a plug that is being kept off.
func (d *draft) checkLeaving(row *store.DeviceRow) *Error {
	switch f := d.facts(row, nil); {
	case f.Lock != nil:
		return refuse(CodeLocked, "device", "device.locked", row.ID)
	case f.Fault != nil:
		return refuse(CodeLocked, "device", "device.faulted", row.ID)
	case d.blind && f.Guarded():
		return errGuarded(row.ID)
	}
	return nil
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
	return !d.QuietUntil.IsZero() && c.trust.trusted && !c.factsOf(d, store.Memory{}).IsQuiet(c.now.Wall)
}

// rowOf gives a unit as it should be stored now.
func (c *Core) rowOf(u *unit) *store.DeviceRow {
	row := &store.DeviceRow{Device: u.Device, Memory: u.memory}
	if c.hasEndedRules(&row.Device) {
		row.QuietUntil = time.Time{}
	}
	return row
}
