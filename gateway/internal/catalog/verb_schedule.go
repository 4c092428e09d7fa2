package catalog

import (
	"fmt"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

func (d *Draft) stageSchedule(s api.SetSchedule) *api.Error {
	target, old := store.ScheduleOfGroup(s.Group), d.groupSchedule(s.Group)
	var row *store.DeviceRow
	if s.Group == "" {
		row = d.deviceOrNew(s.Device)
		target, old = store.ScheduleOf(s.Device), row.Schedule
		row.KeepsCalendars = row.KeepsCalendars && old != nil && s.Schedule.Calendars == nil && namedBy(d.groupSchedule(row.Group)) == nil
		if row.KeepsCalendars {
			s.Schedule.Calendars = old.Calendars
			d.warnOfKept(row)
		}
	}
	if applies, err := d.admit(target, s.Revision, s.Schedule.Equal(old)); !applies {
		return err
	}
	for i, name := range s.Schedule.Calendars {
		if d.calendar(name) == nil {
			return api.Refusal(api.CodeNotFound, fmt.Sprintf("calendars[%d]", i), "calendar.unsent", name)
		}
	}
	d.warnOfSchedule(s)
	stored := s.Schedule.Kept()
	if row == nil {
		d.setGroup(s.Group, stored)
	} else {
		row.Schedule = stored
		d.setDevice(s.Device, row)
	}
	d.changed(store.Entry{Kind: api.EntrySchedule, Device: s.Device, Group: s.Group, Detail: words.Of(stored)})
	return nil
}

// setGroup stages a group's schedule, or its removal if that is nil. Of its
// members, only those are written whose owed off or first edge must be recorded.
func (d *Draft) setGroup(name devices.GroupName, s *schedule.Schedule) {
	old := d.groupSchedule(name)
	put(d, d.Batch.Groups, name, s)
	d.moveUses(old, s)
	d.counts.groups += presence(s) - presence(old)
	members := d.members(name)
	d.reached += len(members)
	for _, row := range members {
		d.clock.GiveWay()
		if row.Schedule != nil {
			if s == nil && d.keepCalendars(row, old) {
				d.setDevice(row.ID, row)
			}
			continue
		}
		before := *row
		row.QuietUntil = d.quietUntil(row)
		row.Owed = (before.Owed || rules.CanSwitchOn(d.factsUnder(old, &before.Device, before.Memory))) && !d.ImpliesOwed(&row.Device)
		if *row != before {
			put(d, d.Batch.Devices, row.ID, row)
		}
	}
}

// keepCalendars writes the calendars that a device's own schedule has from a
// group into that schedule, so that losing the group does not lose its holidays.
func (d *Draft) keepCalendars(row *store.DeviceRow, group *schedule.Schedule) bool {
	if row.Schedule == nil || row.Schedule.Calendars != nil || len(namedBy(group)) == 0 {
		return false
	}
	row.Schedule = new(*row.Schedule)
	d.markModified(store.ScheduleOf(row.ID))
	row.Schedule.Calendars, row.KeepsCalendars = group.Calendars, true
	d.warnOfKept(row)
	return true
}

func (d *Draft) warnOfKept(row *store.DeviceRow) {
	d.warn(api.WarnCalendarsKept, "warning.calendars_kept", row.ID, words.Join("list.comma", row.Schedule.Calendars))
}

// quietUntil gives the time until which a device's new schedule leaves it
// alone; zero if it applies at once.
func (d *Draft) quietUntil(row *store.DeviceRow) time.Time {
	s := active(d.scheduleOfRow(row))
	if s == nil || s.Apply != schedule.ApplyNextEdge || !d.clock.Trusted() {
		return time.Time{}
	}
	if was := d.devices.Row(row.ID); was != nil && rules.Decide(d.committed.facts(was), d.clock.Wall, false).State == devices.On {
		return time.Time{}
	}
	_, edge := d.timetable(s, row.Group).At(d.clock.Wall)
	return edge
}

// Finish follows the last request. It keeps devices that wait for a first edge waiting for it, when the
// draft changes the calendars that they follow and so moves that edge.
func (d *Draft) Finish() {
	if !d.clock.Trusted() {
		return
	}
	var waiting []devices.ID
	for id, row := range d.Batch.Devices {
		if row != nil && !row.QuietUntil.IsZero() {
			waiting = append(waiting, id)
		}
	}
	if len(d.Batch.Calendars)+len(d.Batch.Groups) > 0 || d.Batch.Site != nil {
		for device := range d.devices.All() {
			if !device.QuietUntil.IsZero() {
				waiting = append(waiting, device.ID)
			}
		}
	}
	for _, id := range waiting {
		row := d.Row(id)
		if s := active(d.scheduleOfRow(row)); s != nil && !row.QuietUntil.IsZero() {
			if _, edge := d.timetable(s, row.Group).At(d.clock.Wall); !edge.Equal(row.QuietUntil) {
				row.QuietUntil = edge
				changed := row.Changed
				d.setDevice(id, row)
				row.Changed = changed // no request made this change
			}
		}
	}
}
