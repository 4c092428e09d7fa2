package gateway

import (
	"fmt"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
)

// MaxDevices is the most devices that one gateway keeps.
const MaxDevices = 250_000

// draft is the next commit: the live state as the requests staged so far would
// leave it. Nothing in it takes effect until it is on disk.
type draft struct {
	core    *Core
	batch   store.Batch
	count   int // of devices
	applied map[store.Digest]struct{}
	// firstClearing is where its letters about deleted devices start in the outbox.
	firstClearing int64

	// Of the request being staged:
	outcome Outcome
	subject devices.ID // the device that it last named
	undo    []func()
}

func (c *Core) newDraft() *draft {
	return &draft{core: c, count: len(c.byID), applied: map[store.Digest]struct{}{}, batch: store.Batch{
		Devices:   map[devices.ID]*store.DeviceRow{},
		Releases:  map[string]*store.Release{},
		Revisions: map[store.Target]store.Revision{},
		Alerts:    map[store.AlertKey]*store.Alert{},
	}}
}

// stage adds all of a request's changes, or none.
func (d *draft) stage(r Request) *Error {
	d.outcome, d.subject, d.undo = Outcome{}, "", d.undo[:0]
	if d.outcome.Duplicate = d.isRepeat(r.Digest); d.outcome.Duplicate {
		return nil
	}
	count := d.count
	for i, change := range r.Changes {
		err := change.stage(d)
		if err == nil {
			err = d.checkLimits()
		}
		if err == nil {
			continue
		}
		for n := len(d.undo) - 1; n >= 0; n-- {
			d.undo[n]()
		}
		d.count = count
		if r.Listed {
			err.Field = strings.TrimSuffix(fmt.Sprintf("items[%d].%s", i, err.Field), ".")
		}
		return err
	}
	if len(r.Changes) > 0 {
		d.noteApplied(r.Digest)
	}
	return nil
}

func (d *draft) checkLimits() *Error {
	if d.count > MaxDevices {
		return Errorf(CodeTooLarge, "device", "this gateway has its limit of %d devices; delete some first", MaxDevices)
	}
	if orphans := len(d.core.units) - len(d.core.byID); orphans > MaxDevices && d.outcome.Created > 0 {
		return Errorf(CodeTooLarge, "device", "%d deleted devices have yet to confirm that they are off; check the local broker", orphans)
	}
	return nil
}

// put sets a key in one of the draft's maps, so that a refusal can take it back.
func put[K comparable, V any](d *draft, m map[K]V, key K, value V) {
	old, had := m[key]
	d.undo = append(d.undo, func() {
		if had {
			m[key] = old
		} else {
			delete(m, key)
		}
	})
	m[key] = value
}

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
	owed := before != nil && (before.Owed || canSwitchOn(before))
	moved := before == nil || after == nil || before.Address != after.Address
	if moved && owed {
		release := &store.Release{Device: id, Address: before.Address, Since: before.ReleaseSince}
		put(d, d.batch.Releases, d.core.commandTopic(before.Address), release)
	}
	if after != nil {
		if moved {
			owed, after.ReleaseSince = d.takeRelease(after.Address), time.Time{}
		}
		after.Owed = owed && !impliesDebt(&after.Device)
	}
	switch {
	case before == nil:
		d.count++
		d.outcome.Created++
	case after == nil:
		d.count--
	}
	put(d, d.batch.Devices, id, after)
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
	_, nextEdge := c.timetable(d.Schedule).At(c.now.Wall)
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
