package calendarfile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	ics "github.com/arran4/golang-ical"

	"github.com/tapwheel/tapwheel/schedule"
)

// The marks that Chinese feeds put in a SUMMARY. A bare 班 is none: 班会 is a class meeting.
var (
	workMark = regexp.MustCompile(`[上补補]班|[(（\[【]\s*班\s*[)）\]】]`)
	restMark = regexp.MustCompile(`[(（\[【]\s*休\s*[)）\]】]`)
	noWork   = regexp.MustCompile(`(不用?|不需要?|无需|無需|停止|暂停|暫停)[上补補]班`)
)

// The work that one file may ask for, and the prices in it. A day that a rule passes over costs 1.
const (
	workBudget = 20_000_000
	dateCost   = 100 // of marking a date, or of one repeat
)

var errTooMuch = errors.New("the file's events cover or repeat over too many dates; check their years, or export fewer")

// reader reads one iCalendar file.
type reader struct {
	Options
	spent int
	open  bool // inside a VCALENDAR
	zones map[string]*time.Location
	marks marks

	// The labels of the events that notes speak of.
	cancelled, unmarked, cut []string
}

func (r *reader) spend(work int) error {
	if r.spent += work; r.spent > workBudget {
		return errTooMuch
	}
	return nil
}

func readICalendar(text []byte, options Options) (File, error) {
	r := &reader{Options: options, zones: map[string]*time.Location{}, marks: marks{}}
	events, err := r.parse(text)
	if err != nil {
		return File{}, err
	}
	marksRest := slices.ContainsFunc(events, func(e *event) bool { return !e.cancelled && restMark.MatchString(e.summary) })
	for _, e := range events {
		switch {
		case e.cancelled:
			r.cancelled = append(r.cancelled, e.summary)
		case workMark.MatchString(noWork.ReplaceAllString(e.summary, " ")):
			err = r.markEvent(e, schedule.AsWorkday)
		case marksRest && !restMark.MatchString(e.summary):
			r.unmarked = append(r.unmarked, e.summary)
		default:
			err = r.markEvent(e, schedule.AsOff)
		}
		if err != nil {
			return File{}, fmt.Errorf("event %d, %q: %w", e.number, oneLine(e.summary, 40), err)
		}
	}
	return File{Entries: r.marks.entries(), Notes: r.notes()}, nil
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
	switch {
	case errors.Is(err, ics.ErrOutOfLines), err == nil && r.open:
		return nil, errors.New("the file stops before END:VCALENDAR; download or export it again")
	case err != nil:
		return nil, err
	}
	return eventsOf(calendar), nil
}

var propertyName = regexp.MustCompile(`^[\w-]+`)

// datingProperties are all that bear on dates. Damage in any other does no harm.
var datingProperties = []string{
	"BEGIN", "END", "METHOD", "UID", "SUMMARY", "STATUS", "DTSTART", "DTEND", "DURATION",
	"RRULE", "RDATE", "EXDATE", "EXRULE", "RECURRENCE-ID", outlookAllDay,
}

// parseLine reads one unfolded line, and puts its names in capitals.
func (r *reader) parseLine(line string) (*ics.BaseProperty, error) {
	line = strings.TrimSpace(line)
	name := strings.ToUpper(propertyName.FindString(line))
	switch {
	case line == "":
		return nil, ics.ErrPropertySkipped
	case name == "" || !strings.Contains(line, ":"):
		return nil, fmt.Errorf("%.40q is not NAME:VALUE; a line that continues another starts with a space", line)
	case !slices.Contains(datingProperties, name):
		return nil, ics.ErrPropertySkipped
	case !utf8.ValidString(line):
		return nil, errors.New("the file is not UTF-8 text; save it as UTF-8")
	}
	// The library sets aside a line's length for each of its parameters.
	if err := r.spend(len(line) / 100 * (strings.Count(line, ",") + strings.Count(line, ";"))); err != nil {
		return nil, fmt.Errorf("%s is too long", name)
	}
	p, err := ics.ParseProperty(ics.ContentLine(name + line[len(name):]))
	if err != nil || p == nil {
		return nil, fmt.Errorf("%.40q is not NAME;PARAMETER=VALUE:VALUE", line)
	}
	parameters := map[string][]string{}
	for key, values := range p.ICalParameters {
		parameters[strings.ToUpper(key)] = values
	}
	p.ICalParameters, p.Value = parameters, strings.TrimSpace(p.Value)
	if name != "SUMMARY" && name != "UID" {
		p.Value = strings.ToUpper(p.Value)
	}
	return p, nil
}

func (r *reader) notes() (notes []string) {
	note := func(labels []string, format string, args ...any) {
		if len(labels) > 0 {
			notes = append(notes, fmt.Sprintf(format, args...)+": "+sample(labels))
		}
	}
	first, last := r.horizon()
	note(r.cancelled, "skipped as cancelled")
	note(r.unmarked, "skipped as ordinary days, because this file marks its days off with （休）")
	note(r.cut, "repeats were read only from %d to the end of %d, so import the file again before then", first.Year(), last.Year())
	return notes
}

// sample counts events, and names the first few.
func sample(summaries []string) string {
	const shown = 3
	var names []string
	for _, summary := range summaries[:min(shown, len(summaries))] {
		names = append(names, `"`+oneLine(summary, 40)+`"`)
	}
	text := strings.Join(names, ", ")
	if len(summaries) > shown {
		text += fmt.Sprintf(" and %d more", len(summaries)-shown)
	}
	return text
}
