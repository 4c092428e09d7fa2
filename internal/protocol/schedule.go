package protocol

import (
	"errors"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

const (
	timeRemedy = "give.time"
	// maxDayEntries is far above any real list of days.
	maxDayEntries = 64
)

var (
	optionalKeys  = []string{"revision", "timezone", "enabled", "apply", "calendars", "workday_as", "ready"}
	longFormKeys  = slices.Concat([]string{"device", "group", "windows"}, optionalKeys)
	shortFormOnly = []string{"Mac", "eId", "week", "opentime", "closetime"}
	shortFormKeys = slices.Concat(shortFormOnly, optionalKeys)
)

func readSchedule(o object) api.Change {
	read := readLongForm
	if o.has(shortFormOnly...) && !o.has("windows") {
		read = readShortForm
	}
	change := read(o)
	change.Revision = o.get("revision").wholeNumber()
	s := &change.Schedule
	s.Enabled = o.get("enabled").boolOr(true) && s.Enabled
	s.Apply = oneOf(o.get("apply"), schedule.ApplyNow, schedule.ApplyNow, schedule.ApplyNextEdge)
	s.Ready = o.get("ready").boolOr(false)
	s.Calendars = readCalendarNames(o.get("calendars"))
	if as := o.get("workday_as"); as.given() {
		if day := parsed(as, as.text(), schedule.ParseWeekday); day != time.Monday {
			s.WorkdayAs = schedule.AsWeekday(day)
		}
	}
	if zone := o.get("timezone"); zone.given() {
		s.Timezone = zone.text()
		parsed(zone, s.Timezone, schedule.LoadZone)
	}
	return change
}

func readLongForm(o object) api.SetSchedule {
	o = o.withDevice()
	o.allow(longFormKeys...)
	var change api.SetSchedule
	change.Device, change.Group = readTarget(o)
	change.Schedule.Enabled = true
	windows := o.need("windows", "give.windows")
	for _, entry := range windows.list(schedule.MaxWindows) {
		change.Schedule.Windows = append(change.Schedule.Windows, readWindow(entry.object()))
	}
	return change
}

func readWindow(o object) schedule.Window {
	o.allow("days", "on", "off", "from", "to", "dates", "when")
	var window schedule.Window
	if o.get("days").given() || !o.get("dates").given() {
		window.Days = readDays(o.need("days", "give.days"))
	}
	window.On, window.Off = readTime(o.need("on", timeRemedy)), readTime(o.need("off", timeRemedy))
	return checkWindow(window.WithDating(schedule.Dated{
		From: readBound(o.get("from")), To: readBound(o.get("to")), Dates: readDates(o.get("dates")),
		When: oneOf(o.get("when"), "", schedule.WhenDaysOff),
	}), o.child)
}

func readBound(v value) schedule.Bound {
	if !v.given() {
		return 0
	}
	return parsed(v, v.text(), schedule.ParseBound)
}

func readDates(v value) (dates []schedule.Date) {
	for _, entry := range v.list(schedule.MaxDates) {
		dates = append(dates, parsed(entry, entry.text(), schedule.ParseWindowDate))
	}
	if v.given() && dates == nil {
		v.fail("window.no_dates")
	}
	return dates
}

func readDays(v value) (days schedule.Days) {
	entries := []value{v}
	if v.kind() == kindList {
		entries = v.list(maxDayEntries)
	}
	for _, entry := range entries {
		days |= parsed(entry, entry.textOrDigits(), schedule.ParseDays)
	}
	return days
}

func readShortForm(o object) api.SetSchedule {
	o.allow(shortFormKeys...)
	change := api.SetSchedule{Device: readShortFormID(o)}
	week := o.need("week", "give.week")
	days := parsed(week, week.textOrDigits(), schedule.ParseMask)
	on, off := o.need("opentime", timeRemedy), o.need("closetime", timeRemedy)
	if days == 0 {
		// An alarm that is switched off has no window, so its times may be equal.
		readTime(on)
		readTime(off)
		return change
	}
	change.Schedule.Enabled = true
	keyOf := func(field string) value { return map[string]value{"days": week, "on": on, "off": off}[field] }
	change.Schedule.Windows = []schedule.Window{checkWindow(schedule.Window{Days: days, On: readTime(on), Off: readTime(off)}, keyOf)}
	return change
}

func readShortFormID(o object) devices.ID {
	alias := o.get("eId")
	if !alias.given() {
		return readDeviceID(o.need("Mac", "give.mac"))
	}
	id := readDeviceID(alias)
	if mac := o.get("Mac"); mac.given() && readDeviceID(mac) != id {
		alias.fail("json.two_ids")
	}
	return id
}

func readTime(v value) schedule.TimeOfDay {
	if v.kind() == kindNumber {
		v.fail("json.time_number", v.describe(), words.Say(timeRemedy))
	}
	return parsed(v, v.text(), schedule.ParseTime)
}

// checkWindow blames a fault on the key that the sender used.
func checkWindow(window schedule.Window, keyOf func(field string) value) schedule.Window {
	if wrong, is := errors.AsType[*schedule.WindowError](window.Validate()); is {
		keyOf(wrong.Field).check(wrong.Cause)
	}
	return window
}
