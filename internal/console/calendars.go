package console

import (
	"net/http"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/internal/calendarfile"
	"github.com/tapwheel/tapwheel/schedule"
)

func nameOf(r *http.Request) schedule.CalendarName {
	return schedule.CalendarName(r.URL.Query().Get("name"))
}

func (s server) calendars(*http.Request) (any, *gateway.Error) {
	var all []gateway.CalendarStatus
	s.gateway.View(func(c *gateway.Core) { all = c.Calendars() })
	return all, nil
}

func (s server) calendar(r *http.Request) (any, *gateway.Error) {
	var calendar *schedule.Calendar
	s.gateway.View(func(c *gateway.Core) { calendar, _ = c.Calendar(nameOf(r)) })
	return calendar, nil
}

type importedCalendar struct {
	calendarfile.Tally
	Notes []string `json:"notes,omitempty"`
}

// importCalendar adds a file's dates to a calendar, which it creates if need be.
func (s server) importCalendar(r *http.Request) (any, *gateway.Error) {
	if err := devices.CheckName(string(nameOf(r))); err != nil {
		return nil, gateway.Errorf(gateway.CodeInvalid, "name", "%v", err)
	}
	content, refusal := readBody(r, calendarfile.MaxBytes)
	if refusal != nil {
		return nil, refusal
	}
	now := s.now()
	file, err := calendarfile.Read(content, calendarfile.Options{Zone: now.Location(), Today: schedule.DateOf(now, now.Location())})
	if err != nil {
		return nil, gateway.Errorf(gateway.CodeInvalid, "file", "%v", err)
	}
	if len(file.Entries) > 0 {
		change := gateway.SetCalendar{Name: nameOf(r), Entries: file.Entries, Add: true}
		request := gateway.Request{Verb: gateway.VerbCalendar, Source: gateway.SourceConsole, Changes: []gateway.Change{change}}
		if reply := <-s.gateway.Submit(request); !reply.OK {
			return nil, reply.Error
		}
	}
	return importedCalendar{calendarfile.Count(schedule.NewCalendar(file.Entries)), file.Notes}, nil
}
