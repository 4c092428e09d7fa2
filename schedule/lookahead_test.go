package schedule_test

import (
	"slices"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/schedule"
)

// counted counts the dates that a timetable asks about.
type counted struct {
	*schedule.Following
	asked int
}

func (c *counted) RunsAs(date schedule.Date) (time.Weekday, bool) {
	c.asked++
	return c.Following.RunsAs(date)
}

// fullCalendar has the most entries, back to back from modelFirst, of the kinds in turn.
func fullCalendar(days schedule.Date, kinds ...schedule.As) *schedule.Following {
	entries := make([]schedule.Entry, schedule.MaxEntries)
	for i := range entries {
		from := modelFirst + schedule.Date(i)*days
		entries[i] = schedule.Entry{From: from, To: from + days - 1, As: kinds[i%len(kinds)]}
	}
	return &schedule.Following{
		Names:     []schedule.CalendarName{"full"},
		Calendars: map[schedule.CalendarName]*schedule.Calendar{"full": schedule.NewCalendar(entries)},
	}
}

func TestLookingAheadIsBounded(t *testing.T) {
	for name, c := range map[string]struct {
		windows   string
		following *schedule.Following
		mostAsked int
		changes   bool
	}{
		"years off":        {"daily 07:00-18:00", fullCalendar(366, schedule.AsOff), 50, true},
		"years of work":    {"mon 00:00-24:00", fullCalendar(366, schedule.AsWorkday), 50, true},
		"years of nothing": {"mon-fri 07:00-18:00", fullCalendar(366, schedule.AsOff, "sun"), 1500, false},
		"days of nothing":  {"mon-fri 07:00-18:00", fullCalendar(1, schedule.AsOff, "sun"), 1500, false},
	} {
		week, exceptions := timetable("UTC", c.windows), &counted{Following: c.following}
		week.Exceptions = exceptions
		_, until := week.At(modelFirst.At(0, time.UTC))
		if exceptions.asked > c.mostAsked {
			t.Errorf("%s: asked about %d dates", name, exceptions.asked)
		}
		last, _ := c.following.Calendars["full"].Last()
		if after := schedule.DateOf(until, time.UTC) - last; c.changes && (after < 1 || after > 2) {
			t.Errorf("%s: changes at %s, and the calendar ends on %s", name, until, last)
		}
	}
}

func TestEdgesLookAsFarAsAsked(t *testing.T) {
	week := timetable("UTC", "mon-fri 07:00-18:00")
	week.Exceptions = fullCalendar(1, schedule.AsOff, "sun")
	end := modelFirst + schedule.MaxEntries
	if edges := slices.Collect(week.Edges(modelFirst.At(0, time.UTC), (end+7).At(0, time.UTC))); len(edges) != 10 {
		t.Errorf("the week after the calendar has the edges %v", edges)
	}
	if _, until := week.At((end - 2*366).At(0, time.UTC)); until.IsZero() {
		t.Error("missed a change two years ahead")
	}
}

func BenchmarkFullCalendar(b *testing.B) {
	for name, following := range map[string]*schedule.Following{
		"years": fullCalendar(366, schedule.AsOff), "days": fullCalendar(1, schedule.AsOff, "sun"),
	} {
		week, calendar := timetable("UTC", "mon-fri 07:00-18:00"), following.Calendars["full"]
		week.Exceptions = following
		b.Run(name+"/At", func(b *testing.B) {
			for b.Loop() {
				week.At(modelFirst.At(0, time.UTC))
			}
		})
		b.Run(name+"/With", func(b *testing.B) {
			for b.Loop() {
				calendar.With(calendar.Entries())
			}
		})
	}
}
