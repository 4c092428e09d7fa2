package control

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/schedule"
)

func init() {
	routes["GET /calendars"] = answerJSON(server.calendars)
	routes["GET /calendar"] = answerJSON(server.calendar)
	routes["POST /calendar/import"] = answerJSON(server.importCalendar)
	routes["GET /followed"] = answerJSON(server.followed)
}

// maxImportBytes holds a full calendar with the longest labels, every character escaped.
const maxImportBytes = schedule.MaxEntries * (100 + 6*devices.MaxLabelLength)

// Calendar is a calendar as the `calendar` request writes it.
type Calendar struct {
	Name     schedule.CalendarName `json:"name"`
	Revision *int64                `json:"revision,omitempty"`
	Days     []schedule.Entry      `json:"days"`
}

// CalendarImport is dates for a calendar, which is created if need be.
type CalendarImport struct {
	Name    schedule.CalendarName `json:"name"`
	Days    []schedule.Entry      `json:"days"`
	Replace bool                  `json:"replace"` // has no effect without Days
}

// ImportedCalendar is a calendar after an import.
type ImportedCalendar struct {
	Changed  bool                   `json:"changed"`
	Calendar gateway.CalendarStatus `json:"calendar"`
}

// Calendars describes every calendar, in order of name.
func (c Client) Calendars(ctx context.Context) ([]gateway.CalendarStatus, error) {
	return call[[]gateway.CalendarStatus](ctx, c, http.MethodGet, "/calendars", nil)
}

// Calendar gives one calendar.
func (c Client) Calendar(ctx context.Context, name string) (Calendar, error) {
	return call[Calendar](ctx, c, http.MethodGet, "/calendar?name="+url.QueryEscape(name), nil)
}

// ImportCalendar stores all of the dates, or none.
func (c Client) ImportCalendar(ctx context.Context, dates CalendarImport) (ImportedCalendar, error) {
	body, err := json.Marshal(dates)
	if err != nil {
		return ImportedCalendar{}, err
	}
	return call[ImportedCalendar](ctx, c, http.MethodPost, "/calendar/import", body)
}

// Followed gives the schedule that a device follows, its own or its group's, with the calendars.
func (c Client) Followed(ctx context.Context, device string) (gateway.Followed, error) {
	return call[gateway.Followed](ctx, c, http.MethodGet, "/followed?device="+url.QueryEscape(device), nil)
}

func (s server) followed(r *http.Request) (any, *gateway.Error) {
	return lookUp(s, r, (*gateway.Core).Followed)
}

func (s server) calendars(*http.Request) (any, *gateway.Error) {
	var all []gateway.CalendarStatus
	s.gateway.View(func(c *gateway.Core) { all = c.Calendars() })
	return all, nil
}

func (s server) calendar(r *http.Request) (any, *gateway.Error) {
	name := schedule.CalendarName(r.URL.Query().Get("name"))
	stored, status := s.storedCalendar(name)
	if stored == nil {
		return nil, gateway.Errorf(gateway.CodeNotFound, "", "there is no calendar %.64q; `tapwheel calendar list` lists them", name)
	}
	return Calendar{Name: name, Revision: status.Revision, Days: append([]schedule.Entry{}, stored.Entries()...)}, nil
}

func (s server) importCalendar(r *http.Request) (any, *gateway.Error) {
	var dates CalendarImport
	err := json.NewDecoder(io.LimitReader(r.Body, maxImportBytes)).Decode(&dates)
	if err = cmp.Or(err, dates.check()); err != nil {
		return nil, gateway.Errorf(gateway.CodeInvalid, "", "%v", err)
	}
	before, status := s.storedCalendar(dates.Name)
	if before != nil && len(dates.Days) == 0 {
		return ImportedCalendar{Calendar: status}, nil
	}
	change := gateway.SetCalendar{Name: dates.Name, Entries: dates.Days, Add: !dates.Replace || len(dates.Days) == 0}
	reply := <-s.gateway.Submit(gateway.Request{
		Verb: gateway.VerbCalendar, Source: gateway.SourceCommandLine, Changes: []gateway.Change{change},
	})
	if !reply.OK {
		return nil, reply.Error
	}
	after, status := s.storedCalendar(dates.Name)
	return ImportedCalendar{Changed: before == nil || after == nil || !slices.Equal(before.Runs(), after.Runs()), Calendar: status}, nil
}

// check keeps the promise that a change's values are well formed.
func (i CalendarImport) check() error {
	err := devices.CheckName(string(i.Name))
	for n, entry := range i.Days {
		as, asErr := schedule.ParseAs(string(entry.As))
		i.Days[n].As = as
		err = cmp.Or(err, asErr, entry.Validate(), devices.CheckLabel(entry.Label))
	}
	return err
}

// storedCalendar gives a nil calendar if there is none of that name.
func (s server) storedCalendar(name schedule.CalendarName) (calendar *schedule.Calendar, status gateway.CalendarStatus) {
	s.gateway.View(func(c *gateway.Core) {
		calendar, _ = c.Calendar(name)
		for _, listed := range c.Calendars() {
			if listed.Name == name {
				status = listed
			}
		}
	})
	return calendar, status
}
