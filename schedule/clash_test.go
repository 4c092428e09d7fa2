package schedule_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/schedule"
)

func TestWorkdaysInBreaks(t *testing.T) {
	labelled := func(from, to string) schedule.Entry {
		e := entry(from, to, schedule.AsOff)
		e.Label = "winter"
		return e
	}
	cn := []schedule.Entry{entry("2026-02-14", "2026-02-14", schedule.AsWorkday), entry("2026-02-15", "2026-02-23", schedule.AsOff), entry("2026-05-09", "2026-05-09", schedule.AsWorkday)}
	school := schedule.NewCalendar([]schedule.Entry{labelled("2026-01-26", "2026-03-01")})
	calendars := map[schedule.CalendarName]*schedule.Calendar{
		"cn": schedule.NewCalendar(cn), "school": school, "both": school.With(cn),
		"parts": schedule.NewCalendar([]schedule.Entry{labelled("2026-01-26", "2026-02-13"), cn[0], labelled("2026-02-15", "2026-03-01")}),
	}
	for _, c := range []struct {
		names      []schedule.CalendarName
		from, want string
	}{
		{[]schedule.CalendarName{"cn", "missing", "school"}, "2026-01-01", "2026-02-14..2026-02-14 cn in school 2026-01-26..2026-03-01"},
		{[]schedule.CalendarName{"cn", "school"}, "2026-02-15", ""},
		{[]schedule.CalendarName{"school", "cn"}, "2026-01-01", ""},
		{[]schedule.CalendarName{"cn"}, "2026-01-01", ""},
		{[]schedule.CalendarName{"both"}, "2026-02-14", "2026-02-14..2026-02-14 both in both 2026-01-26..2026-03-01"},
		{[]schedule.CalendarName{"parts"}, "2026-01-01", "2026-02-14..2026-02-14 parts in parts 2026-01-26..2026-03-01"},
	} {
		following := schedule.Following{Names: c.names, Calendars: calendars}
		var got []string
		for _, k := range following.WorkdaysInBreaks(must(schedule.ParseDate(c.from))) {
			got = append(got, fmt.Sprintf("%s..%s %s in %s %s..%s", k.From, k.To, k.Calendar, k.BreakCalendar, k.Break.From, k.Break.To))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%v from %s: got %q, want %q", c.names, c.from, got, c.want)
		}
	}
}
