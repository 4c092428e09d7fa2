package control

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/calendars"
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

// Followed is what a device follows, and the gateway's warnings about it.
type Followed struct {
	api.Followed
	Warnings []api.Warning `json:"warnings,omitempty"`
}

// Calendars describes every calendar, in order of name.
func (c Client) Calendars(ctx context.Context) ([]api.CalendarStatus, error) {
	return call[[]api.CalendarStatus](ctx, c, http.MethodGet, "/calendars", nil)
}

// Calendar gives one calendar.
func (c Client) Calendar(ctx context.Context, name string) (Calendar, error) {
	return call[Calendar](ctx, c, http.MethodGet, "/calendar?name="+url.QueryEscape(name), nil)
}

// ImportCalendar stores all of the dates, or none.
func (c Client) ImportCalendar(ctx context.Context, dates calendars.Import) (calendars.Imported, error) {
	body, err := json.Marshal(dates)
	if err != nil {
		return calendars.Imported{}, err
	}
	return call[calendars.Imported](ctx, c, http.MethodPost, "/calendar/import", body)
}

// Followed gives the schedule that a device follows, its own or its group's, with the calendars.
func (c Client) Followed(ctx context.Context, device string) (Followed, error) {
	return call[Followed](ctx, c, http.MethodGet, "/followed?device="+url.QueryEscape(device), nil)
}

func (s server) followed(r *http.Request) (any, *api.Error) {
	device, refusal := lookUp(r, s.gateway.Device)
	return Followed{device.Followed, device.Warnings}, refusal
}

func (s server) calendars(*http.Request) (any, *api.Error) {
	return calendars.List(s.gateway), nil
}

func (s server) calendar(r *http.Request) (any, *api.Error) {
	name := schedule.CalendarName(r.URL.Query().Get("name"))
	stored := calendars.Look(s.gateway, name)
	if stored.Calendar == nil {
		return nil, api.Errorf(api.CodeNotFound, "", "there is no calendar %.64q; `tapwheel calendar list` lists them", name)
	}
	return Calendar{Name: name, Revision: stored.Status.Revision, Days: append([]schedule.Entry{}, stored.Calendar.Entries()...)}, nil
}

func (s server) importCalendar(r *http.Request) (any, *api.Error) {
	var dates calendars.Import
	err := json.NewDecoder(io.LimitReader(r.Body, maxImportBytes)).Decode(&dates)
	if err = cmp.Or(err, checkImport(dates)); err != nil {
		return nil, api.Errorf(api.CodeInvalid, "", "%v", err)
	}
	return dates.Run(s.gateway, api.SourceCommandLine)
}

// checkImport keeps the promise that a change's values are well formed.
func checkImport(i calendars.Import) error {
	err := devices.CheckName(string(i.Name))
	for n, entry := range i.Days {
		as, asErr := schedule.ParseAs(string(entry.As))
		i.Days[n].As = as
		err = cmp.Or(err, asErr, entry.Validate(), devices.CheckLabel(entry.Label))
	}
	return err
}
