package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
)

// DeleteDevice removes a device, or only its schedule.
type DeleteDevice struct {
	Device       devices.ID
	Revision     *int64
	OnlySchedule bool
}

func (del DeleteDevice) stage(d *draft) *Error {
	row, missing := d.existing(del.Device)
	targets := []store.Target{store.ScheduleOf(del.Device)}
	switch {
	case !del.OnlySchedule:
		targets = append(targets, store.DetailsOf(del.Device))
	case missing == nil && row.Schedule == nil:
		missing = Errorf(CodeNotFound, "device", "device %q has no schedule of its own", del.Device)
	}
	for _, target := range targets {
		if applies, err := d.admitDelete(target, del.Revision, missing); !applies {
			return err
		}
	}
	switch {
	case del.OnlySchedule:
		row.Schedule, row.QuietUntil = nil, time.Time{}
	case row.Lock != nil:
		return Errorf(CodeLocked, "device", "device %q is locked off; unlock it first", del.Device)
	default:
		d.end(row, endsFault|endsHold)
		row = nil
	}
	d.setDevice(del.Device, row)
	d.outcome.Changed++
	return nil
}
