package service

import (
	"cmp"
	"encoding/json"
	"io"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/calendars"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// maxImportBytes holds a full calendar with the longest labels, every character escaped.
const maxImportBytes = schedule.MaxEntries * (100 + 6*devices.MaxLabelLength)

// Calendar is one calendar in full.
type Calendar struct {
	api.CalendarRequest
	ETag      api.ETag        `json:"etag"`
	Users     calendars.Users `json:"users"`
	Followers int             `json:"followers"`
	Warnings  []string        `json:"warnings"`
}

func (s *Service) calendars(Call) (any, *api.Error) {
	all := []api.CalendarStatus{}
	for _, calendar := range s.Gateway.Calendars() {
		all = append(all, calendar.CalendarStatus)
	}
	return all, nil
}

func (s *Service) calendar(c Call) (any, *api.Error) {
	stored := calendars.Look(s.Gateway, schedule.CalendarName(c.Query("name")))
	if stored.Calendar == nil {
		return nil, api.Refusal(api.CodeNotFound, "calendar", "calendar.missing", clip(c.Query("name")))
	}
	status := stored.Status
	dates := api.CalendarRequest{Name: status.Name, Revision: status.Revision, Days: append([]schedule.Entry{}, stored.Calendar.Entries()...)}
	return Calendar{dates, status.ETag, stored.Users, status.Devices, Texts(c.Actor.Language, stored.Clashes(stored.Calendar))}, nil
}

// Texts words phrases, or what has one. It is never nil.
func Texts[T any](language words.Language, sayings []T) []string {
	texts := []string{}
	for _, saying := range sayings {
		texts = append(texts, words.Of(saying).In(language))
	}
	return texts
}

func (s *Service) importCalendar(c Call) (any, *api.Error) {
	var dates calendars.Import
	err := json.NewDecoder(io.LimitReader(c.Body, maxImportBytes)).Decode(&dates)
	if err = cmp.Or(err, checkImport(dates)); err != nil {
		return nil, Invalid("", err)
	}
	return dates.Run(s.Gateway, c.Actor)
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
