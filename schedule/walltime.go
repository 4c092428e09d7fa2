package schedule

import (
	"sort"
	"time"
)

// wallTime is a reading of a zone's clock, in seconds from 1970-01-01 00:00 on
// that clock. Every date has 24 hours of it, whatever the clock skips or repeats.
//
// The conversions here assume that a zone changes its offset at most once in two
// days. They avoid time.Date, whose choice at a clock change differs by zone, and
// Time.ZoneBounds, which can point backwards on the last day of a leap year.
type wallTime int64

func (d Date) wall(t TimeOfDay) wallTime { return wallTime(d)*secondsPerDay + wallTime(t) }

func (w wallTime) date() Date {
	if w < 0 {
		w -= secondsPerDay - 1
	}
	return Date(w / secondsPerDay)
}

// firstReached gives the first Unix time at which the clock reads w or later, and
// what it reads then, which is later than w only if w is skipped.
func (w wallTime) firstReached(zone *time.Location) (unix int64, reads wallTime) {
	before := offsetAt(int64(w)-secondsPerDay, zone)
	after := offsetAt(int64(w)+secondsPerDay, zone)
	byOld, byNew := int64(w-before), int64(w-after)
	switch {
	case before == after, offsetAt(byOld, zone) == before:
		return byOld, w
	case offsetAt(byNew, zone) == after:
		return byNew, w
	}
	jump := clockChange(byNew, byOld, zone)
	return jump, wallTime(jump) + after
}

// highestReading gives the latest time the clock has shown up to t. It stands
// still while the clock repeats itself, so a wall time has happened by t exactly
// when it is no later than this.
func highestReading(t time.Time, zone *time.Location) wallTime {
	unix := t.Unix()
	offset, dayBefore := offsetAt(unix, zone), offsetAt(unix-secondsPerDay, zone)
	reads := wallTime(unix) + offset
	if dayBefore <= offset || offsetAt(unix-int64(dayBefore-offset), zone) == offset {
		return reads
	}
	return wallTime(clockChange(unix-secondsPerDay, unix, zone)-1) + dayBefore
}

// clockChange finds the Unix time in (from, to] at which the offset changes.
func clockChange(from, to int64, zone *time.Location) int64 {
	old := offsetAt(from, zone)
	return from + int64(sort.Search(int(to-from), func(i int) bool {
		return offsetAt(from+int64(i), zone) != old
	}))
}

func offsetAt(unix int64, zone *time.Location) wallTime {
	_, offset := time.Unix(unix, 0).In(zone).Zone()
	return wallTime(offset)
}
