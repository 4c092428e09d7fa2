package protocol

import (
	"slices"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/bom"
	"github.com/tapwheel/tapwheel/schedule"
)

var calendarKeys = []string{"name", "revision", "days"}

// ParseCalendarDays reads the entries of a calendar request, whose name may be left out.
func ParseCalendarDays(payload []byte) ([]schedule.Entry, *api.Error) {
	text, state := bom.Decode(payload), new(parsing)
	if err := checkSyntax(text); err != nil {
		return nil, err
	}
	body := value{raw: text, parsing: state}.object()
	body.take("request_id")
	body.allow(calendarKeys...)
	entries := readEntries(body)
	return entries, state.err
}

func readCalendar(o object) api.Change {
	o.allow(calendarKeys...)
	return api.SetCalendar{
		Name:     readName[schedule.CalendarName](o.need("name", "give.calendar")),
		Revision: o.get("revision").wholeNumber(),
		Entries:  readEntries(o),
	}
}

func readEntries(o object) (entries []schedule.Entry) {
	for _, day := range o.need("days", "give.entries").list(schedule.MaxEntries) {
		entries = append(entries, readEntry(day.object()))
	}
	return entries
}

func readEntry(o object) schedule.Entry {
	o.allow("from", "to", "as", "label")
	from, to, as := o.need("from", "give.date"), o.get("to"), o.need("as", "give.as")
	entry := schedule.Entry{From: parsed(from, from.text(), schedule.ParseDate), As: parsed(as, as.text(), schedule.ParseAs), Label: readLabel(o.get("label"))}
	if entry.To = entry.From; to.given() {
		entry.To = parsed(to, to.text(), schedule.ParseDate)
	}
	to.check(entry.Validate())
	return entry
}

// readCalendarNames keeps an empty list apart from a missing one.
func readCalendarNames(v value) []schedule.CalendarName {
	if !v.given() {
		return nil
	}
	names := []schedule.CalendarName{}
	for _, entry := range v.list(schedule.MaxCalendars) {
		if name := readName[schedule.CalendarName](entry); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
