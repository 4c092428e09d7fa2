// Package calendarfile reads the dates of a calendar from a file: tapwheel's
// own JSON, holiday-cn JSON or iCalendar.
package calendarfile

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tapwheel/tapwheel/schedule"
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
	// Entries are valid, and at most [schedule.MaxEntries]. There may be none.
	Entries []schedule.Entry
	// Notes say what was left out, each on one plain line.
	Notes []string
}

// Read tells the kind of file from its content. It gives all of the file or an
// error, and its work is bounded whatever the file holds.
func Read(content []byte, options Options) (File, error) {
	if len(content) > MaxBytes {
		return File{}, fmt.Errorf("the file is over %d MiB; export only the holidays, or fewer years", MaxBytes>>20)
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content) // damage is passed on, for the readers to name
	file, err := readText(text, options)
	if err != nil {
		// Libraries quote the file in their errors, at any length.
		return File{}, errors.New(oneLine(err.Error(), 400))
	}
	if len(file.Entries) > schedule.MaxEntries {
		return File{}, fmt.Errorf("the file has %d runs of dates, and a calendar holds %d; export fewer years", len(file.Entries), schedule.MaxEntries)
	}
	return file, nil
}

func readText(text []byte, options Options) (File, error) {
	const iCalendarStart = "BEGIN:VCALENDAR"
	switch start := bytes.TrimSpace(text); {
	case len(start) == 0:
		return File{}, nil
	case start[0] == '{':
		return readJSON(text)
	case bytes.EqualFold(start[:min(len(start), len(iCalendarStart))], []byte(iCalendarStart)):
		return readICalendar(start, options)
	default:
		return File{}, fmt.Errorf(`not a calendar: it starts with %.20q; give iCalendar (.ics), holiday-cn JSON or {"days": [...]}, saved as UTF-8`, start)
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
