package catalog

import (
	"cmp"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/store"
)

// ending names what requests end of a device's memory. A fault or a press off
// that comes while the commit is under way was not seen, and is kept.
type ending struct {
	fault      *store.Fault
	pressedOn  bool
	pressedOff *store.Hold
	// inherited is a press off that was left at the plug which the device has come to.
	inherited *store.Hold
	// adopted ends what a press began before the plug was the device's.
	adopted bool
}

func (e ending) in(memory store.Memory) store.Memory {
	memory.Hold = cmp.Or(e.inherited, memory.Hold)
	if memory.Fault == e.fault {
		memory.Fault = nil
	}
	if hold := memory.Hold; (e.pressedOn && hold.Is(devices.On)) || (e.pressedOff != nil && hold.Is(devices.Off) && hold.Since.Equal(e.pressedOff.Since)) {
		memory.Hold = nil
	}
	return memory
}

func (d *Draft) endFault(row *store.DeviceRow) {
	e := d.ends[row.ID]
	e.fault, row.Fault = cmp.Or(row.Fault, e.fault), nil
	put(d, d.ends, row.ID, e)
}

func (d *Draft) endHold(row *store.DeviceRow) {
	e := d.ends[row.ID]
	if e.pressedOn = true; row.Hold.Is(devices.Off) {
		e.pressedOff = row.Hold
	}
	row.Hold = nil
	put(d, d.ends, row.ID, e)
}

func (d *Draft) inheritHold(row *store.DeviceRow, hold *store.Hold) {
	e := d.ends[row.ID]
	e.inherited, e.pressedOff, row.Hold = hold, nil, hold
	put(d, d.ends, row.ID, e)
}

// endPressOn also ends a press on that comes while the commit is under way.
func (d *Draft) endPressOn(id devices.ID) {
	e := d.ends[id]
	e.pressedOn = true
	put(d, d.ends, id, e)
}

func (d *Draft) adopt(row *store.DeviceRow) {
	e := d.ends[row.ID]
	e.adopted, row.Owed = true, !d.ImpliesOwed(&row.Device)
	put(d, d.ends, row.ID, e)
}

// Adopts says that a device's plug is owed an off, though no command switched it on.
func (d *Draft) Adopts(id devices.ID) bool { return d.ends[id].adopted }

// Merge gives a device's live memory, which may have changed while the commit was under way, with the draft's changes.
func (d *Draft) Merge(id devices.ID, live store.Memory) store.Memory {
	if overrides, set := d.overrides[id]; set {
		live.Overrides = overrides
	}
	return d.ends[id].in(live)
}

// Retime is [rules.Retime] for the overrides that are on their way to the disk.
func (d *Draft) Retime(change rules.Retiming) {
	for id, overrides := range d.overrides {
		d.overrides[id] = rules.Retime(store.Memory{Overrides: overrides}, change).Overrides
	}
}
