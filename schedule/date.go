package schedule

import (
	"regexp"
	"time"

	"github.com/tapwheel/tapwheel/words"
)

// Date is a calendar date in no zone, counted in days from 1970-01-01.
type Date int32

// lastDate is 9999-12-31, the last date that can be written.
const lastDate Date = 2932896

var yearFirstDate = regexp.MustCompile(`^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?$`)

// ParseDate reads a date with the year first: "2026-02-15", "2026/2/15" or "2026年2月15日".
func ParseDate(text string) (Date, error) { return parseText(text, readDate) }

func readDate(text string) (Date, error) {
	fields := yearFirstDate.FindStringSubmatch(text)
	if fields == nil {
		return 0, words.Say("date.form")
	}
	t, err := time.Parse("2006-1-2", fields[1]+"-"+fields[2]+"-"+fields[3])
	if err != nil {
		return 0, words.Say("date.impossible")
	}
	return DateOf(t, time.UTC), nil
}

// DateOf gives the date that the zone's clock shows at t.
func DateOf(t time.Time, zone *time.Location) Date {
	return (wallTime(t.Unix()) + offsetAt(t.Unix(), zone)).date()
}

// At gives the first instant at which the zone's clock reads this date and time, or later.
func (d Date) At(t TimeOfDay, zone *time.Location) time.Time {
	unix, _ := d.wall(t).firstReached(zone)
	return time.Unix(unix, 0).In(zone)
}

// Weekday gives the date's day of the week.
func (d Date) Weekday() time.Weekday { return (time.Weekday(d%7) + 7 + time.Thursday) % 7 }

// String gives the form "2026-02-15".
func (d Date) String() string { return time.Unix(int64(d.wall(0)), 0).UTC().Format(time.DateOnly) }

// MarshalText writes what [Date.String] gives.
func (d Date) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads what [ParseDate] reads.
func (d *Date) UnmarshalText(text []byte) error { return unmarshalText(d, text, ParseDate) }
