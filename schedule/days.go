package schedule

import (
	"strings"
	"time"
)

// Days is a set of weekdays, with bit n standing for time.Weekday(n).
type Days uint8

const (
	// Daily holds all seven days.
	Daily Days = 1<<7 - 1
	// Weekend holds Saturday and Sunday.
	Weekend Days = 1<<time.Saturday | 1<<time.Sunday
	// Weekdays holds Monday to Friday.
	Weekdays = Daily &^ Weekend
)

var shortDayNames = [7]string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}

// Has reports whether day is in the set.
func (d Days) Has(day time.Weekday) bool { return d>>uint(day)&1 != 0 }

// String gives the canonical spelling, Monday first: "daily", "mon-fri",
// "mon,wed,sat-sun" or "none".
func (d Days) String() string {
	switch d & Daily {
	case 0:
		return "none"
	case Daily:
		return "daily"
	}
	const sundayLast = 7
	var runs []string
	for day := time.Monday; day <= sundayLast; day++ {
		if !d.Has(day % 7) {
			continue
		}
		first, run := day, shortDayNames[day%7]
		for day < sundayLast && d.Has((day+1)%7) {
			day++
		}
		if day > first {
			run += "-" + shortDayNames[day%7]
		}
		runs = append(runs, run)
	}
	return strings.Join(runs, ",")
}

// MarshalText writes the canonical spelling.
func (d Days) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads what [ParseDays] reads.
func (d *Days) UnmarshalText(text []byte) error { return unmarshalText(d, text, ParseDays) }
