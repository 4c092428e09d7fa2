package protocol

import (
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
)

func readDelete(o object) api.Change {
	o = o.withDevice()
	o.allow("device", "group", "calendar", "only", "revision")
	o.either("device", "calendar")
	o.either("group", "calendar")
	o.either("calendar", "only")
	revision, onlySchedule := o.get("revision").wholeNumber(), oneOf(o.get("only"), "", "schedule") != ""
	if calendar := o.get("calendar"); calendar.given() {
		return api.DeleteCalendar{Name: readName[schedule.CalendarName](calendar), Revision: revision}
	}
	device, group := readTarget(o)
	if group != "" {
		return api.DeleteGroupSchedule{Group: group, Revision: revision}
	}
	return api.DeleteDevice{Device: device, Revision: revision, OnlySchedule: onlySchedule}
}
