package calendarfile

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
)

// mark is what one event says of a date.
type mark struct {
	as    schedule.As
	label string
	days  int // the length of the event
}

// outranks keeps the result from depending on the order of a file's events: a
// workday stands inside a break, and a holiday inside a break keeps its name.
func (m mark) outranks(other mark) bool {
	switch {
	case m.as != other.as:
		return m.as == schedule.AsWorkday
	case m.days != other.days:
		return m.days < other.days
	}
	return m.label < other.label
}

// marks holds the winning mark of each date.
type marks map[schedule.Date]mark

func (all marks) add(date schedule.Date, m mark) {
	if old, taken := all[date]; !taken || m.outranks(old) {
		all[date] = m
	}
}

// entries joins consecutive like dates, as far as one entry may reach.
func (all marks) entries() (entries []schedule.Entry) {
	for _, date := range slices.Sorted(maps.Keys(all)) {
		m := all[date]
		if len(entries) > 0 {
			run := &entries[len(entries)-1]
			if run.To == date-1 && run.As == m.as && run.Label == m.label && date-run.From < schedule.MaxEntryDays {
				run.To = date
				continue
			}
		}
		entries = append(entries, schedule.Entry{From: date, To: date, As: m.as, Label: m.label})
	}
	return entries
}

// labelOf gives text in a form that passes [devices.CheckLabel].
func labelOf(text string) string { return oneLine(text, devices.MaxLabelLength) }

// oneLine makes text plain, and at most limit characters long.
func oneLine(text string, limit int) string {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Bidi_Control)
	})
	line := []rune(strings.Join(words, " "))
	if len(line) > limit {
		line = append(line[:limit-1], '…')
	}
	return string(line)
}
