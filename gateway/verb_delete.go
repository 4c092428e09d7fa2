package gateway

import (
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
		missing = refuse(CodeNotFound, "device", "device.unscheduled", del.Device)
	}
	for _, target := range targets {
		if applies, err := d.admitDelete(target, del.Revision, missing); !applies {
			return err
		}
	}
	entry := store.Entry{Kind: EntryDelete, Device: del.Device}
	switch {
	case del.OnlySchedule:
		row.Schedule, entry.Detail = nil, "schedule"
	default:
		if err := d.checkLeaving(row); err != nil {
			return err
		}
		d.endHold(row)
		put(d, d.overrides, del.Device, nil)
		entry.FormerGroup, row = new(row.Group), nil
	}
	d.setDevice(del.Device, row)
	d.changed(entry)
	return nil
}

// DeleteGroupSchedule removes a group's schedule. Its members stay in it.
type DeleteGroupSchedule struct {
	Group    devices.GroupName
	Revision *int64
}

func (del DeleteGroupSchedule) stage(d *draft) *Error {
	var missing *Error
	if d.groupSchedule(del.Group) == nil {
		missing = refuse(CodeNotFound, "group", "group.unscheduled", del.Group)
	}
	if applies, err := d.admitDelete(store.ScheduleOfGroup(del.Group), del.Revision, missing); !applies {
		return err
	}
	d.setGroup(del.Group, nil)
	d.changed(store.Entry{Kind: EntryDelete, Group: del.Group, Detail: "schedule"})
	return nil
}
