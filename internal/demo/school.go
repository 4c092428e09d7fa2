package demo

import (
	"errors"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/simdevice"
	"github.com/tapwheel/tapwheel/internal/simtank"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

const (
	holidays schedule.CalendarName = "school"
	// pastDays is how many days of made-up usage the console's charts start with.
	pastDays = 13
)

// ordinary dispensers follow their groups' weekly schedules.
var ordinary = []dispenser{
	{"class-1", "Science wing", "classrooms", "", "tasmota", "tasmota_C1A551", simdevice.Tasmota},
	{"class-2", "Art room", "classrooms", "", "tasmota", "tasmota_C1A552", simdevice.Tasmota},
	{"class-3", "Music room", "classrooms", "", devices.Native, "", simdevice.Native},
	{"dorm-a", "East hall", "dormitories", "", "shelly2", "shellyplus1pm-d0a001", simdevice.Shelly2},
	{"dorm-b", "West hall", "dormitories", "", "shelly2", "shellyplus1pm-d0a002", simdevice.Shelly2},
	{"gym", "Sports hall", "gym", "", devices.Native, "", simdevice.Native},
	{"laundry", "Laundry", "dormitories", "", "shelly1", "shellies/shellyplug-s-D0A003", welded},
}

// welded is the planted fault: a plug that says off while its heater runs.
func welded(topic string) *simdevice.Plug {
	spec := simtank.Dispenser
	spec.Litres *= 5 // so that it heats for over an hour
	tank := simtank.New(spec, simtank.Season(time.Now()))
	tank.Fault = simtank.WeldedRelay
	return simdevice.Shelly1(topic).Heat(tank)
}

func window(days schedule.Days, onHour, offHour float64) schedule.Window {
	return schedule.Window{Days: days, On: schedule.TimeOfDay(onHour * 3600), Off: schedule.TimeOfDay(offHour * 3600)}
}

var timetables = map[devices.GroupName][]schedule.Window{
	"classrooms":  {window(schedule.Weekdays, 7, 17.5)},
	"dormitories": {window(schedule.Weekdays, 6, 8.5), window(schedule.Weekdays, 17, 23), window(schedule.Weekend, 7.5, 23)},
	"gym":         {window(schedule.Weekdays, 9, 13), window(schedule.Weekdays, 15, 20.5), window(1<<time.Saturday, 9, 15)},
}

// school gives the groups their hours, with a holiday in the week ahead and two dispensers under repair.
func school(today schedule.Date) []api.Change {
	next := func(day time.Weekday) schedule.Date { return today + 1 + schedule.Date(day-today.Weekday()+6)%7 }
	monday, saturday := next(time.Monday), next(time.Saturday)
	changes := []api.Change{
		api.SetCalendar{Name: holidays, Entries: []schedule.Entry{
			{From: monday, To: monday, As: schedule.AsOff, Label: "Founders' Day"},
			{From: saturday + 7, To: saturday + 7, As: schedule.AsWorkday, Label: "Open day"},
			{From: monday + 28, To: monday + 39, As: schedule.AsOff, Label: "Term break"},
		}},
		api.SetLock{Device: "class-3", Locked: true, Note: "Descaling"},
		api.SetLock{Device: "laundry", Locked: true, Note: "New tap"},
	}
	for group, windows := range timetables {
		s := schedule.Schedule{Windows: windows, Enabled: true, Apply: schedule.ApplyNow}
		if group != "dormitories" {
			s.Calendars = []schedule.CalendarName{holidays}
		}
		changes = append(changes, api.SetSchedule{Group: group, Schedule: s})
	}
	return changes
}

// storePast writes the usage of ordinary dispensers that had kept to their hours.
func storePast(dir string, today schedule.Date) error {
	var batch store.Batch
	for date := today - pastDays; date < today; date++ {
		for _, d := range ordinary {
			var on time.Duration
			for _, w := range timetables[d.group] {
				if w.Days.Has(date.Weekday()) {
					on += time.Duration(w.Off-w.On) * time.Second
				}
			}
			usage := store.Usage{Date: date, Device: d.id, Group: d.group, On: on, Off: 24*time.Hour - on}
			kWh := devices.Amount{Value: on.Hours() * simdevice.HeaterWatts / 1000, Known: true}
			if d.profile == devices.Native {
				usage.Estimated = kWh
			} else {
				// A meter sees the thermostat rest, by more on some days than on others.
				kWh.Value *= 0.3 + 0.03*float64(date*3%5)
				usage.Metered = kWh
			}
			batch.Usage = append(batch.Usage, usage)
		}
	}
	db, err := store.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(db.Commit(&batch), db.Close())
}
