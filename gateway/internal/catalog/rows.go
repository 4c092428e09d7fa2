package catalog

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// existing is Row for a verb that creates nothing.
func (d *Draft) existing(id devices.ID) (*store.DeviceRow, *api.Error) {
	d.subject = id
	if row := d.Row(id); row != nil {
		return row, nil
	}
	return nil, api.Target{Device: id}.Missing()
}

// deviceOrNew is Row for a verb that creates what it names.
func (d *Draft) deviceOrNew(id devices.ID) *store.DeviceRow {
	d.subject = id
	if row := d.Row(id); row != nil {
		return row
	}
	address := devices.Address{Profile: devices.Native, Topic: string(id)}
	return &store.DeviceRow{Device: store.Device{ID: id, Details: devices.Details{Address: address}}}
}

// setDevice stages a device's new row, or its removal if that is nil, along
// with any owed off that the change would otherwise lose.
func (d *Draft) setDevice(id devices.ID, after *store.DeviceRow) {
	d.clock.GiveWay()
	before := d.peek(id)
	owed := before != nil && (before.Owed || rules.CanSwitchOn(d.facts(before)))
	moved := before == nil || after == nil || before.Address != after.Address
	if moved {
		d.moveClaim(before, after)
	}
	if moved && before != nil && (owed || before.Timed) && d.Profile(before.Address) != nil { // else its release is stored already
		release := &store.Release{Device: id, Address: before.Address, Since: before.ReleaseSince, Timed: before.Timed, Off: !owed}
		put(d, d.Batch.Releases, d.CommandTopic(before.Address), release)
	}
	if after != nil {
		after.Changed = max(after.Changed+1, d.clock.Wall.UnixNano())
		if moved {
			release := d.takeRelease(after.Address)
			owed, after.Timed, after.ReleaseSince = release != nil && !release.Off, release != nil && release.Timed, time.Time{}
			after.OnAt = 0
		}
		if d.scheduleOfRow(after) != d.scheduleOfRow(before) {
			after.QuietUntil = d.quietUntil(after)
		}
		after.Owed = owed && !d.ImpliesOwed(&after.Device)
		if after.Group != "" && (before == nil || before.Group != after.Group) {
			d.joined[after.Group] = append(d.joined[after.Group], id)
		}
	}
	if before == nil {
		d.outcome.Created++
	}
	d.counts.devices += presence(after) - presence(before)
	d.moveUses(ownSchedule(before), ownSchedule(after))
	put(d, d.Batch.Devices, id, after)
	d.touch(api.Target{Device: id})
}

func (d *Draft) scheduleOfRow(row *store.DeviceRow) *schedule.Schedule {
	if row == nil {
		return nil
	}
	return d.ScheduleOf(&row.Device)
}

func ownSchedule(row *store.DeviceRow) *schedule.Schedule {
	if row == nil {
		return nil
	}
	return row.Schedule
}

// presence counts a thing that may be nil.
func presence[T any](thing *T) int {
	if thing == nil {
		return 0
	}
	return 1
}

func (d *Draft) moveUses(old, s *schedule.Schedule) {
	for _, name := range namedBy(old) {
		put(d, d.uses, name, d.uses[name]-1)
	}
	for _, name := range namedBy(s) {
		put(d, d.uses, name, d.uses[name]+1)
	}
}

func (d *Draft) moveClaim(before, after *store.DeviceRow) {
	if before != nil {
		topic := d.CommandTopic(before.Address)
		put(d, d.claims, topic, tenure{d.claims[topic].gained - 1, d.claims[topic].last})
		if !d.moved[before.ID] { // else it has only passed through
			d.vacate(topic, before.Memory)
		}
		d.moved[before.ID] = true
	}
	if after != nil {
		topic := d.CommandTopic(after.Address)
		put(d, d.claims, topic, tenure{d.claims[topic].gained + 1, after.ID})
		d.claimed = append(d.claimed, claim{topic, after.ID, d.item})
	}
}

// holder gives a device that has a command topic, or nil.
func (d *Draft) holder(topic string) *store.DeviceRow {
	if last := d.claims[topic].last; last != "" && d.holds(claim{topic: topic, device: last}) {
		return d.peek(last)
	}
	if row, _ := d.devices.At(topic); row != nil && d.holds(claim{topic: topic, device: row.ID}) {
		return d.peek(row.ID)
	}
	return nil
}

// holds says that the device has not moved on since.
func (d *Draft) holds(c claim) bool {
	row := d.peek(c.device)
	return row != nil && d.CommandTopic(row.Address) == c.topic
}

// takeRelease removes the release at an address, and gives it; nil if there was none.
func (d *Draft) takeRelease(address devices.Address) *store.Release {
	topic := d.CommandTopic(address)
	release, staged := d.Batch.Releases[topic]
	if !staged {
		_, release = d.devices.At(topic)
	}
	if release != nil {
		put(d, d.Batch.Releases, topic, nil)
	}
	return release
}
