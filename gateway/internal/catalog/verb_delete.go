package catalog

import (
	"slices"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

func (d *Draft) deleteDevice(del api.DeleteDevice) *api.Error {
	row, missing := d.existing(del.Device)
	targets := []store.Target{store.ScheduleOf(del.Device)}
	switch {
	case !del.OnlySchedule:
		targets = append(targets, store.DetailsOf(del.Device))
	case missing == nil && row.Schedule == nil:
		missing = api.Refusal(api.CodeNotFound, "device", "device.unscheduled", del.Device)
	}
	for _, target := range targets {
		if applies, err := d.admitDelete(target, del.Revision, missing); !applies {
			return err
		}
	}
	entry := store.Entry{Kind: api.EntryDelete, Device: del.Device}
	switch {
	case del.OnlySchedule:
		row.Schedule, entry.Detail = nil, words.Say("history.deleted_schedule")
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

func (d *Draft) deleteGroupSchedule(del api.DeleteGroupSchedule) *api.Error {
	var missing *api.Error
	if d.groupSchedule(del.Group) == nil {
		missing = api.Refusal(api.CodeNotFound, "group", "group.unscheduled", del.Group)
	}
	if applies, err := d.admitDelete(store.ScheduleOfGroup(del.Group), del.Revision, missing); !applies {
		return err
	}
	d.setGroup(del.Group, nil)
	d.changed(store.Entry{Kind: api.EntryDelete, Group: del.Group, Detail: words.Say("history.deleted_schedule")})
	return nil
}

func (d *Draft) deleteCalendar(del api.DeleteCalendar) *api.Error {
	var missing *api.Error
	if d.calendar(del.Name) == nil {
		missing = del.Target().Missing()
	}
	if applies, err := d.admitDelete(store.CalendarNamed(del.Name), del.Revision, missing); !applies {
		return err
	}
	if slices.Contains(d.settings.Calendars, del.Name) {
		return api.Refusal(api.CodeConflict, "calendar", "calendar.configured", del.Name)
	}
	if slices.Contains(d.siteCalendars(), del.Name) {
		return api.Refusal(api.CodeConflict, "calendar", "calendar.default", del.Name)
	}
	if uses := d.calendarUses[del.Name] + d.uses[del.Name]; uses > 0 {
		return api.Refusal(api.CodeConflict, "calendar", "calendar.followed", del.Name, uses)
	}
	d.counts.calendars--
	put(d, d.Batch.Calendars, del.Name, nil)
	d.changed(store.Entry{Kind: api.EntryDelete, Detail: words.Say("history.deleted_calendar", del.Name)})
	return nil
}
