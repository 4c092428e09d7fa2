package calendarfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/schedule"
)

// holidayCN is a year's file from the holiday-cn project. Its values stay raw
// until the file is known to be one.
type holidayCN struct {
	Year json.RawMessage `json:"year"`
	Days []holidayCNDay  `json:"days"`
}

type holidayCNDay struct {
	Name     json.RawMessage `json:"name"`
	Date     json.RawMessage `json:"date"`
	IsOffDay json.RawMessage `json:"isOffDay"`
}

// readJSON leaves all that is not holiday-cn, broken JSON included, to the reader of requests.
func readJSON(text []byte) (File, error) {
	var file holidayCN
	if utf8.Valid(text) && json.Unmarshal(text, &file) == nil && file.recognised() {
		return file.read()
	}
	entries, refusal := protocol.ParseCalendarDays(text)
	if refusal != nil {
		return File{}, refusal
	}
	return File{Entries: entries}, nil
}

func (h holidayCN) recognised() bool {
	return h.Year != nil && h.Days != nil || slices.ContainsFunc(h.Days, func(d holidayCNDay) bool { return d.IsOffDay != nil })
}

func (h holidayCN) read() (File, error) {
	all := marks{}
	for i, day := range h.Days {
		date, m, err := day.read()
		if old, taken := all[date]; err == nil && taken && old.as != m.as {
			err = fmt.Errorf("date: %s is listed both as a day off and as a workday; remove one", date)
		}
		if err != nil {
			return File{}, fmt.Errorf("days[%d].%w", i, err)
		}
		all.add(date, m)
	}
	return File{Entries: all.entries()}, nil
}

func (d holidayCNDay) read() (date schedule.Date, m mark, err error) {
	var written, name string
	if json.Unmarshal(d.Date, &written) != nil {
		return 0, m, errors.New(`date: give a date in quotes, such as "2026-02-15"`)
	}
	if date, err = schedule.ParseDate(written); err != nil {
		return 0, m, fmt.Errorf("date: %w", err)
	}
	if d.Name != nil && json.Unmarshal(d.Name, &name) != nil {
		return 0, m, errors.New("name: give text in quotes")
	}
	switch string(d.IsOffDay) {
	case "true":
		return date, mark{as: schedule.AsOff, label: labelOf(name)}, nil
	case "false":
		return date, mark{as: schedule.AsWorkday, label: labelOf(name)}, nil
	}
	return 0, m, errors.New("isOffDay: write true for a day off or false for a make-up workday, without quotes")
}
