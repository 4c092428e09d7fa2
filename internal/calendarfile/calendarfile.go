// Package calendarfile reads the dates of a calendar from a file: tapwheel's
// own JSON, holiday-cn JSON or iCalendar. [Read] finds what a file says, and
// [Choose] what importing it would do.
package calendarfile

import (
	"bytes"
	"fmt"
	"time"

	"github.com/tapwheel/tapwheel/internal/bom"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

const (
	// MaxBytes is the size of the largest file.
	MaxBytes = 4 << 20
	// HorizonYears is how many years after the present one an event may repeat.
	HorizonYears = 5
)

// Options places a file's events at a site.
type Options struct {
	Zone  *time.Location // required: events with a time of day mark this zone's dates
	Today schedule.Date  // the horizon of repeating events counts from its year
}

// File is what a calendar file says.
type File struct {
	// Name, if the caller sets it, starts the notes on the file.
	Name string
	// Native says that it is tapwheel's own JSON, which is taken as written.
	Native bool

	items []item
	notes []words.Phrase
}

// item is one run of dates of one event. It may be longer than a calendar's entry.
type item struct {
	schedule.Entry
	stated  bool // the file's format says what kind of day it is
	assumed bool // it is off only because nothing says otherwise
	skip    Skip
	doubt   Doubt
}

// Read tells the kind of file from its content. It gives all of the file or an
// error, and its work is bounded whatever the file holds.
func Read(content []byte, options Options) (File, error) {
	if len(content) > MaxBytes {
		return File{}, words.Say("calendarfile.large", MaxBytes>>20)
	}
	text := bom.Decode(content)
	const iCalendarStart = "BEGIN:VCALENDAR"
	switch start := bytes.TrimSpace(text); {
	case len(start) == 0:
		return File{}, nil
	case start[0] == '{':
		return readJSON(text)
	case bytes.EqualFold(start[:min(len(start), len(iCalendarStart))], []byte(iCalendarStart)):
		return readICalendar(start, options)
	default:
		return File{}, words.Say("calendarfile.other", fmt.Sprintf("%.20s", start))
	}
}

// Tally counts the dates that a calendar names, each once.
type Tally struct {
	Off      int `json:"days_off"`
	Workdays int `json:"workdays"`
	// Swapped dates run as a named weekday.
	Swapped int `json:"swapped"`
}

// Count tallies a calendar.
func Count(calendar *schedule.Calendar) (tally Tally) {
	for _, run := range calendar.Runs() {
		switch days := run.Days(schedule.Daily); run.As {
		case schedule.AsOff:
			tally.Off += days
		case schedule.AsWorkday:
			tally.Workdays += days
		default:
			tally.Swapped += days
		}
	}
	return tally
}
