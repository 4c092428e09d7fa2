package protocol

import (
	"slices"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/schedule"
)

var calendarKeys = []string{"name", "revision", "days"}

// ParseCalendarDays reads the entries of a calendar request, whose name may be left out.
func ParseCalendarDays(payload []byte) ([]schedule.Entry, *gateway.Error) {
	text, state := decodeText(payload), new(parsing)
	if err := checkSyntax(text); err != nil {
		return nil, err
	}
	body := value{raw: text, parsing: state}.object()
	body.take("request_id")
	body.allow(calendarKeys...)
	entries := readEntries(body)
	return entries, state.err
}

func readCalendar(o object) gateway.Change {
	o.allow(calendarKeys...)
	return gateway.SetCalendar{
		Name:     readName[schedule.CalendarName](o.need("name", `the calendar's name, such as "cn"`)),
		Revision: o.get("revision").wholeNumber(),
		Entries:  readEntries(o),
	}
}

func readEntries(o object) (entries []schedule.Entry) {
	for _, day := range o.need("days", `a list such as [{"from": "2026-10-01", "to": "2026-10-07", "as": "off"}]`).list(schedule.MaxEntries) {
		entries = append(entries, readEntry(day.object()))
	}
	return entries
}

func readEntry(o object) schedule.Entry {
	o.allow("from", "to", "as", "label")
	from, to, as := o.need("from", `a date such as "2026-10-01"`), o.get("to"), o.need("as", `"off", "workday" or a weekday`)
	entry := schedule.Entry{From: parsed(from, from.text(), schedule.ParseDate), As: parsed(as, as.text(), schedule.ParseAs), Label: readLabel(o.get("label"))}
	if entry.To = entry.From; to.given() {
		entry.To = parsed(to, to.text(), schedule.ParseDate)
	}
	if err := entry.Validate(); err != nil {
		to.fail("%v", err)
	}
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
