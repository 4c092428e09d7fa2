package schedule_test

import (
	"slices"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/schedule"
)

const (
	shanghai = "Asia/Shanghai"
	newYork  = "America/New_York"
	office   = "daily 07:00-18:00"
	never    = "0001-01-01T00:00:00Z"
)

func TestAt(t *testing.T) {
	for _, c := range []struct {
		name, zone, windows, at string
		on                      bool
		until                   string
	}{
		{"exactly at on", shanghai, office, "2026-03-02T07:00:00+08:00", true, "2026-03-02T18:00:00+08:00"},
		{"exactly at off", shanghai, office, "2026-03-02T18:00:00+08:00", false, "2026-03-03T07:00:00+08:00"},
		{"an instant early", shanghai, office, "2026-03-02T06:59:59.999999999+08:00", false, "2026-03-02T07:00:00+08:00"},
		{"just before midnight", shanghai, office, "2026-03-02T23:59:59.99+08:00", false, "2026-03-03T07:00:00+08:00"},
		{"asked in another zone", shanghai, "mon 07:00-18:00", "2026-03-01T23:30:00Z", true, "2026-03-02T18:00:00+08:00"},
		{"before 1970", "UTC", "wed 23:00-01:00", "1969-12-31T23:30:00Z", true, "1970-01-01T01:00:00Z"},
		{"seconds", shanghai, "daily 07:00:15-07:00:16", "2026-03-02T07:00:15.5+08:00", true, "2026-03-02T07:00:16+08:00"},
		{"restart in an overnight window", shanghai, "fri 23:00-01:05", "2026-03-07T00:30:00+08:00", true, "2026-03-07T01:05:00+08:00"},
		{"overnight belongs to its first day", shanghai, "fri 23:00-01:05", "2026-03-06T00:30:00+08:00", false, "2026-03-06T23:00:00+08:00"},
		{"merged across midnight", shanghai, "tue 00:00-06:00; mon 22:00-24:00", "2026-03-02T23:00:00+08:00", true, "2026-03-03T06:00:00+08:00"},
		{"one second off a week", shanghai, "tue-sun 00:00-24:00; mon 00:00-23:59:59", "2026-03-03T00:00:00+08:00", true, "2026-03-09T23:59:59+08:00"},
		{"no windows", shanghai, "", "2026-03-02T12:00:00+08:00", false, never},
		{"whole days", newYork, "daily 00:00-24:00", "2026-03-07T12:00:00-05:00", true, never},
		{"two halves", newYork, "daily 02:30-12:00; daily 12:00-02:30", "2026-03-07T12:00:00-05:00", true, never},
		{"skipped on", newYork, "daily 02:30-18:00", "2026-03-08T00:00:00-05:00", false, "2026-03-08T03:00:00-04:00"},
		{"skipped window", newYork, "sun 02:10-02:50", "2026-03-08T00:00:00-05:00", false, "2026-03-15T02:10:00-04:00"},
		{"skipped pause", newYork, "sun 01:00-02:10; sun 02:50-04:00", "2026-03-08T01:00:00-05:00", true, "2026-03-08T04:00:00-04:00"},
		{"repeated on", "Europe/Paris", "daily 02:01-18:00", "2021-10-30T22:00:00Z", false, "2021-10-31T02:01:00+02:00"},
		{"stays on in the repeated hour", "Europe/Paris", "daily 02:01-18:00", "2021-10-31T02:00:00+01:00", true, "2021-10-31T18:00:00+01:00"},
		{"a repeated window runs once", "Europe/Paris", "daily 02:01-02:30", "2021-10-31T02:10:00+01:00", false, "2021-11-01T02:01:00+01:00"},
		{"skipped midnight", "America/Santiago", "sun 00:00-08:00", "2026-09-05T12:00:00-04:00", false, "2026-09-06T01:00:00-03:00"},
		{"skipped day", "Pacific/Apia", office, "2011-12-29T18:00:00-10:00", false, "2011-12-31T07:00:00+14:00"},
		{"end of a leap year", "Europe/Berlin", office, "2028-12-31T18:00:00+01:00", false, "2029-01-01T07:00:00+01:00"},
	} {
		t.Run(c.name, func(t *testing.T) {
			on, until := timetable(c.zone, c.windows).At(instant(c.at))
			if got := until.Format(time.RFC3339Nano); on != c.on || got != c.until {
				t.Errorf("got %v until %s; want %v until %s", on, got, c.on, c.until)
			}
		})
	}
}

func TestAtLeapsToDistantExceptions(t *testing.T) {
	holidays := &calendar{days: map[schedule.Date]time.Weekday{
		must(schedule.ParseDate("2040-05-01")): time.Friday,
		must(schedule.ParseDate("2090-10-01")): dayOff,
	}}
	for _, c := range []struct{ windows, from, until string }{
		{"daily 00:00-24:00", "2026-03-02T12:00:00Z", "2090-10-01T00:00:00+08:00"},
		{"daily 06:00-18:00; daily 18:00-06:00", "2026-03-02T12:00:00Z", "2090-10-01T06:00:00+08:00"},
		{"daily 00:00-24:00", "2090-10-02T12:00:00Z", never},
		{"", "2026-03-02T12:00:00Z", never},
	} {
		tt := timetable(shanghai, c.windows)
		tt.Exceptions, holidays.asked = holidays, 0
		if _, until := tt.At(instant(c.from)); !until.Equal(instant(c.until)) || holidays.asked > 60 {
			t.Errorf("%q: until %v after %d questions; want %s after at most 60", c.windows, until, holidays.asked, c.until)
		}
	}
}

// closedForGood is a calendar in which every date is off.
type closedForGood struct{}

func (closedForGood) RunsAs(schedule.Date) (time.Weekday, bool)              { return 0, false }
func (closedForGood) NextException(from schedule.Date) (schedule.Date, bool) { return from, true }

func TestAtEndsUnderEndlessExceptions(t *testing.T) {
	tt := timetable(shanghai, office)
	tt.Exceptions = closedForGood{}
	if on, until := tt.At(instant("9990-01-01T12:00:00+08:00")); on || !until.IsZero() {
		t.Errorf("got %v until %v; want off for ever", on, until)
	}
}

func TestEdgesAreHalfOpen(t *testing.T) {
	tt := timetable(shanghai, office)
	on, off := instant("2026-03-02T07:00:00+08:00").In(tt.Zone), instant("2026-03-02T18:00:00+08:00").In(tt.Zone)
	for shift, want := range map[time.Duration][]schedule.Edge{
		0:               {{At: on, On: true}},
		time.Nanosecond: {{At: off, On: false}},
	} {
		if got := slices.Collect(tt.Edges(on.Add(shift), off.Add(shift))); !slices.Equal(got, want) {
			t.Errorf("shifted by %v: got %v; want %v", shift, got, want)
		}
	}
}

func TestEdgesStopWhenTheLoopDoes(t *testing.T) {
	calls := 0
	timetable(shanghai, office).Edges(instant("2026-03-02T00:00:00Z"), instant("2026-04-02T00:00:00Z"))(func(schedule.Edge) bool {
		calls++
		return false
	})
	if calls != 1 {
		t.Errorf("yielded %d edges; want 1", calls)
	}
}

func BenchmarkAt(b *testing.B) {
	for _, c := range []struct{ name, zone, windows, at string }{
		{"Shanghai", shanghai, "mon-fri 07:00-18:00; sat 22:00-02:00", "2026-03-02T12:00:00Z"},
		{"Berlin", "Europe/Berlin", "mon-fri 07:00-18:00; sat 22:00-02:00", "2026-03-02T12:00:00Z"},
		// Past its table of transitions, package time works out a zone's rule at each look-up.
		{"BerlinByRule", "Europe/Berlin", "mon-fri 07:00-18:00; sat 22:00-02:00", "2050-03-02T12:00:00Z"},
		{"AlwaysOn", shanghai, "daily 00:00-24:00", "2026-03-02T12:00:00Z"},
	} {
		b.Run(c.name, func(b *testing.B) {
			tt, at := timetable(c.zone, c.windows), instant(c.at)
			b.ReportAllocs()
			for b.Loop() {
				tt.At(at)
			}
		})
	}
}
