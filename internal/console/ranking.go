package console

import (
	"slices"
	"strings"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/calendarfile"
	"github.com/tapwheel/tapwheel/internal/service"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// ranking puts the calendars that are "added" to a schedule among those that are "kept".
func (s server) ranking(c service.Call) (any, *api.Error) {
	kept, added := calendarNames(c, "kept"), calendarNames(c, "added")
	if len(kept)+len(added) > schedule.MaxCalendars {
		return nil, api.Refuse(api.CodeTooLarge, "calendars", words.Say("page.tooManyCalendars", schedule.MaxCalendars))
	}
	all := s.Gateway.WouldFollow(&schedule.Schedule{Calendars: slices.Concat(kept, added)}, "")
	return safeOrder(kept, added, all.Calendars, s.Today()), nil
}

func calendarNames(c service.Call, key string) []schedule.CalendarName {
	names := []schedule.CalendarName{}
	for name := range strings.FieldsFuncSeq(c.Query(key), func(c rune) bool { return c == ',' }) {
		names = append(names, schedule.CalendarName(name))
	}
	return names
}

// safeOrder keeps the order of kept, and puts each of added where the fewest days off become
// workdays. Where that is all the same, it goes before the first calendar that has more workdays,
// which is safer for dates yet to be entered. The order of added plays no part.
func safeOrder(kept, added []schedule.CalendarName, calendars map[schedule.CalendarName]*schedule.Calendar, today schedule.Date) []schedule.CalendarName {
	lostDays := func(names []schedule.CalendarName) (days int) {
		for _, clash := range (&schedule.Following{Names: names, Calendars: calendars}).WorkdaysInBreaks(today) {
			days += clash.Days(schedule.Daily)
		}
		return days
	}
	order := kept
	for _, name := range slices.Sorted(slices.Values(added)) {
		at := func(i int) []schedule.CalendarName { return slices.Insert(slices.Clone(order), i, name) }
		places, own := len(order)+1, workdays(calendars[name])
		best := slices.IndexFunc(order, func(other schedule.CalendarName) bool { return workdays(calendars[other]) > own })
		if best < 0 {
			best = len(order)
		}
		least := lostDays(at(best))
		for i := 0; i < places && least > 0; i++ {
			if lost := lostDays(at(i)); lost < least {
				best, least = i, lost
			}
		}
		order = at(best)
	}
	return order
}

// workdays counts the dates that a calendar, which may be nil, names and does not turn off.
func workdays(calendar *schedule.Calendar) int {
	if calendar == nil {
		return 0
	}
	tally := calendarfile.Count(calendar)
	return tally.Workdays + tally.Swapped
}
