package calendarfile

import (
	"bytes"
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	ics "github.com/arran4/golang-ical"

	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// The work that one file may ask for, and the prices in it. A day that a rule passes over costs 1.
const (
	workBudget = 20_000_000
	dateCost   = 100 // of marking a date, or of one repeat
)

func errTooMuch() error { return words.Say("calendarfile.too_much") }

// reader reads one iCalendar file.
type reader struct {
	Options
	spent int
	open  bool // inside a VCALENDAR

	zones       map[string]*time.Location
	definitions map[string]*ics.VTimezone
	fileZone    *time.Location // X-WR-TIMEZONE, or nil

	cut []string // the titles of the events whose repeats reach past the horizon
}

func (r *reader) spend(work int) error {
	if r.spent += work; r.spent > workBudget {
		return errTooMuch()
	}
	return nil
}

func readICalendar(text []byte, options Options) (file File, err error) {
	r := &reader{Options: options, zones: map[string]*time.Location{}}
	events, err := r.parse(text)
	if err != nil {
		return File{}, err
	}
	var cancelled []string
	var kept, skipped []*event
	marksRest := false
	for _, e := range events {
		e.meaning = meaningOf(e)
		marksRest = marksRest || e.meaning.rest && !e.cancelled
	}
	for _, e := range events {
		m := &e.meaning
		if marksRest && !m.rest {
			m.skip = cmp.Or(m.skip, SkipUnmarked)
		}
		switch {
		case e.cancelled:
			cancelled = append(cancelled, e.summary)
		case m.skip == "" || m.work || m.weekendWork:
			kept = append(kept, e)
		default:
			skipped = append(skipped, e)
		}
	}
	for _, e := range kept {
		items, err := r.itemsOf(e)
		if err != nil {
			return File{}, words.Say("calendarfile.event", e.number, oneLine(e.summary, 40), err)
		}
		file.items = append(file.items, items...)
	}
	if cancelled != nil {
		file.notes = append(file.notes, words.Say("calendarfile.cancelled", sample(cancelled, fewNamed)))
	}
	if first, last := r.horizon(); r.cut != nil {
		file.notes = append(file.notes, words.Say("calendarfile.cut", first.Year(), last.Year(), sample(r.cut, fewNamed)))
	}
	// An event that is no day off cannot spoil the file. It is read only so that a person may take it.
	var unread []string
	for _, e := range skipped {
		items, err := r.itemsOf(e)
		if err != nil {
			unread = append(unread, e.summary)
		}
		file.items = append(file.items, items...)
	}
	if unread != nil {
		file.notes = append(file.notes, words.Say("calendarfile.unread", sample(unread, fewNamed)))
	}
	return file, nil
}

func (r *reader) parse(text []byte) ([]*event, error) {
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	begun := false
	calendar, err := ics.ParseCalendarWithOptions(bytes.NewReader(text),
		ics.WithUnknownPropertyHandler(ics.AcceptUnknownPropertyHandler),
		ics.WithPropertyParser(func(line ics.ContentLine) (*ics.BaseProperty, error) {
			p, err := r.parseLine(string(line))
			if err != nil || p == nil || p.Value != "VCALENDAR" || p.IANAToken != "BEGIN" && p.IANAToken != "END" {
				return p, err
			}
			// A file may hold several calendars; the library is shown one that never ends.
			if r.open = p.IANAToken == "BEGIN"; begun {
				return nil, ics.ErrPropertySkipped
			}
			begun = true
			return p, nil
		}))
	var said words.Phrase
	switch {
	case errors.Is(err, ics.ErrOutOfLines), err == nil && r.open:
		return nil, words.Say("calendarfile.stops")
	case errors.As(err, &said):
		return nil, said
	case err != nil:
		// The library quotes the file in its errors, at any length.
		return nil, words.Say("calendarfile.malformed", oneLine(err.Error(), 300))
	}
	r.definitions = definitionsOf(calendar)
	for _, p := range calendar.CalendarProperties {
		if p.IANAToken == "X-WR-TIMEZONE" {
			r.fileZone, _ = schedule.LoadZone(p.Value) // it is only a hint
		}
	}
	return eventsOf(calendar), nil
}

var propertyName = regexp.MustCompile(`^[\w-]+`)

// The properties that bear on dates, or on their kind. Damage in any other does no harm.
var (
	codedProperties = append([]string{
		"BEGIN", "END", "METHOD", "STATUS", "DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "EXRULE",
		"RECURRENCE-ID", "TZOFFSETFROM", "TZOFFSETTO", appleSpecialDay,
	}, allDayFlags...)
	textProperties = []string{"UID", "SUMMARY", "TZID", "X-WR-TIMEZONE"}
	// Only the start of these is read, and they are passed over if damaged.
	hintProperties = []string{"DESCRIPTION", "CATEGORIES"}
)

const maxHintBytes = 600

// parseLine reads one unfolded line, and puts its names in capitals.
func (r *reader) parseLine(line string) (*ics.BaseProperty, error) {
	line = strings.TrimSpace(line)
	name := strings.ToUpper(propertyName.FindString(line))
	switch {
	case line == "", strings.HasPrefix(name, "X-") && !strings.Contains(line, ":"):
		return nil, ics.ErrPropertySkipped
	case name == "" || !strings.Contains(line, ":"):
		return nil, words.Say("calendarfile.line", oneLine(line, 40))
	case slices.Contains(hintProperties, name):
		hint := strings.ToValidUTF8(line[len(name):min(len(line), maxHintBytes)], "")
		if p, err := ics.ParseProperty(ics.ContentLine(name + hint)); err == nil && p != nil {
			return p, nil
		}
		return nil, ics.ErrPropertySkipped
	case !slices.Contains(codedProperties, name) && !slices.Contains(textProperties, name):
		return nil, ics.ErrPropertySkipped
	case !utf8.ValidString(line):
		return nil, words.Say("calendarfile.encoding")
	}
	// The library sets aside a line's length for each of its parameters.
	if err := r.spend(len(line) / 100 * (strings.Count(line, ",") + strings.Count(line, ";"))); err != nil {
		return nil, words.Say("calendarfile.long_line", name)
	}
	p, err := ics.ParseProperty(ics.ContentLine(name + line[len(name):]))
	if err != nil || p == nil {
		return nil, words.Say("calendarfile.parameters", oneLine(line, 40))
	}
	parameters := map[string][]string{}
	for key, values := range p.ICalParameters {
		parameters[strings.ToUpper(key)] = values
	}
	p.ICalParameters, p.Value = parameters, strings.TrimSpace(p.Value)
	if slices.Contains(codedProperties, name) {
		p.Value = strings.ToUpper(p.Value)
	}
	return p, nil
}
