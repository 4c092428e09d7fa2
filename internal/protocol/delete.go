package protocol

import (
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/schedule"
)

func readDelete(o object) gateway.Change {
	o.allow("device", "group", "calendar", "only", "revision")
	o.either("device", "calendar")
	o.either("group", "calendar")
	o.either("calendar", "only")
	revision, onlySchedule := o.get("revision").wholeNumber(), oneOf(o.get("only"), "", "schedule") != ""
	if calendar := o.get("calendar"); calendar.given() {
		return gateway.DeleteCalendar{Name: readName[schedule.CalendarName](calendar), Revision: revision}
	}
	device, group := readTarget(o)
	if group != "" {
		return gateway.DeleteGroupSchedule{Group: group, Revision: revision}
	}
	return gateway.DeleteDevice{Device: device, Revision: revision, OnlySchedule: onlySchedule}
}
