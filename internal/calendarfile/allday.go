package calendarfile

import (
	"cmp"
	"slices"
	"time"

	ics "github.com/arran4/golang-ical"

	"github.com/tapwheel/tapwheel/schedule"
)

// allDayFlags are set on an event that its producer writes with times, but means as whole dates.
var allDayFlags = []string{"X-MICROSOFT-CDO-ALLDAYEVENT", "X-MICROSOFT-MSNCALENDAR-ALLDAYEVENT", "X-FUNAMBOL-ALLDAY"}

// meansWholeDates holds for an event that is flagged so, or that runs from midnight
// to midnight on its own clock or, if it is in UTC, on the file's.
func (r *reader) meansWholeDates(e *event, start moment) bool {
	if slices.ContainsFunc(allDayFlags, func(flag string) bool {
		value := e.value(ics.ComponentProperty(flag))
		return value == "TRUE" || value == "1"
	}) {
		return true
	}
	last := start.wall
	if end, err := parseMoment(e.value(ics.ComponentPropertyDtEnd), nil); err == nil {
		last = pastLastMinute(end.wall)
	} else if l, err := parseDuration(e.value(ics.ComponentPropertyDuration)); err == nil {
		last = pastLastMinute(last.Add(l.exact))
	}
	if isMidnight(start.wall) && isMidnight(last) {
		return true
	}
	// A rule names the weekdays of UTC, so its event stays there.
	return start.zone == time.UTC && r.fileZone != nil && !e.HasProperty(ics.ComponentPropertyRrule) &&
		isMidnight(start.wall.In(r.fileZone)) && isMidnight(last.In(r.fileZone))
}

func isMidnight(t time.Time) bool { return t.Hour() == 0 && t.Minute() == 0 && t.Second() == 0 }

// pastLastMinute moves a reading such as 23:59 or 23:59:59 on to the hour that it stops short of.
func pastLastMinute(t time.Time) time.Time {
	if t.Minute() == 59 {
		return t.Truncate(time.Minute).Add(time.Minute)
	}
	return t
}

// asDate gives the date meant by a time that stands where a date belongs. In UTC
// that is the first or last minute of a date in some zone, which need not be the site's.
func (r *reader) asDate(m moment) moment {
	date := m.writtenDate()
	if m.zone == time.UTC && !m.allDay && !m.floating {
		midnight := pastLastMinute(m.wall)
		// Zones run from 10 hours behind UTC to 13 ahead. Noon is as likely to pad a date out.
		date = schedule.DateOf(midnight.Add(13*time.Hour), time.UTC)
		if zone := cmp.Or(r.fileZone, r.Zone); midnight.Hour() == 12 || isMidnight(midnight.In(zone)) {
			date = schedule.DateOf(midnight, zone)
		}
		if midnight.After(m.wall) {
			date--
		}
	}
	return moment{wall: date.At(0, time.UTC), zone: r.Zone, allDay: true}
}
