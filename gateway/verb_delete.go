package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/store"
)

func (del DeleteDevice) stage(d *draft) *Error {
	row, missing := d.existing(del.Device)
	if missing == nil && del.OnlySchedule && row.Schedule == nil {
		missing = Errorf(CodeNotFound, "device", "device %q has no schedule of its own", del.Device)
	}
	if applies, err := d.admitDelete(store.ScheduleOf(del.Device), del.Revision, missing); !applies {
		return err
	}
	if del.OnlySchedule {
		row.Schedule, row.QuietUntil = nil, time.Time{}
	} else {
		row = nil
	}
	d.setDevice(del.Device, row)
	d.outcome.Changed++
	return nil
}
