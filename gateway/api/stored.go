package api

import (
	"encoding/json"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// partBytes bounds the dates or windows of one part, and leaves room under the publish limit for all else.
const partBytes = 60_000

// Stored is all that is stored about one target. It is cheap to make and never
// changes, so it can be turned into a [Record] outside the gateway's lock.
type Stored struct {
	Target
	// ETag is empty for a target that does not exist.
	ETag ETag
	Row  *store.DeviceRow
	// Schedule is a group's, or a device's own.
	Schedule *schedule.Schedule
	Dates    []schedule.Entry
	// Calendars are the site's, and Configured says that no request has set them.
	Calendars  []schedule.CalendarName
	Configured bool
	// Revision is that of the details or the calendar. Either is nil once it no longer stands for the content.
	Revision, ScheduleRevision *int64
	// Part counts from 1. Both are 0 for a whole.
	Part, Parts int
}

// Record is a target as get and the changes topic show it. Details, Schedule, Dates and Site are payloads of requests.
type Record struct {
	Device   devices.ID            `json:"device,omitempty"`
	Group    devices.GroupName     `json:"group,omitempty"`
	Calendar schedule.CalendarName `json:"calendar,omitempty"`
	Site     *SiteRequest          `json:"site,omitempty"`

	ETag       ETag `json:"etag,omitempty"`
	Deleted    bool `json:"deleted,omitempty"`
	Configured bool `json:"configured,omitempty"`
	Part       int  `json:"part,omitempty"`
	Parts      int  `json:"parts,omitempty"`

	Details   map[string]any   `json:"details,omitempty"`
	Schedule  *ScheduleRequest `json:"schedule,omitempty"`
	Dates     *CalendarRequest `json:"dates,omitempty"`
	Lock      *store.Lock      `json:"lock,omitempty"`
	Fault     *store.Fault     `json:"fault,omitempty"`
	Hold      *Opinion         `json:"hold,omitempty"`
	Overrides []Opinion        `json:"overrides,omitempty"`

	// Only get gives these two.
	Status *DeviceStatus `json:"status,omitempty"`
	Short  *Short        `json:"short,omitempty"`
}

// SiteRequest is the payload of the site verb.
type SiteRequest struct {
	Calendars []schedule.CalendarName `json:"calendars"`
}

// CalendarRequest is the payload of the calendar verb.
type CalendarRequest struct {
	Name     schedule.CalendarName `json:"name"`
	Revision *int64                `json:"revision,omitempty"`
	Days     []schedule.Entry      `json:"days"`
}

// ScheduleRequest is the long form of the schedule verb's payload.
type ScheduleRequest struct {
	Device    devices.ID              `json:"device,omitempty"`
	Group     devices.GroupName       `json:"group,omitempty"`
	Revision  *int64                  `json:"revision,omitempty"`
	Timezone  string                  `json:"timezone,omitempty"`
	Enabled   bool                    `json:"enabled"`
	Apply     schedule.Apply          `json:"apply"`
	Calendars []schedule.CalendarName `json:"calendars,omitzero"`
	WorkdayAs schedule.As             `json:"workday_as,omitempty"`
	Ready     bool                    `json:"ready,omitempty"`
	Windows   []schedule.Window       `json:"windows"`
}

// Payload gives what reads back as the change.
func (c SetSchedule) Payload() ScheduleRequest {
	s := c.Schedule
	return ScheduleRequest{
		Device: c.Device, Revision: c.Revision, Timezone: s.Timezone, Enabled: s.Enabled, Apply: s.Apply,
		Group: c.Group, Calendars: s.Calendars, WorkdayAs: s.WorkdayAs, Ready: s.Ready, Windows: append([]schedule.Window{}, s.Windows...),
	}
}

// Short is the hours of a schedule in the short form.
type Short struct {
	Week  string             `json:"week"`
	Open  schedule.TimeOfDay `json:"opentime"`
	Close schedule.TimeOfDay `json:"closetime"`
}

// ShortOf is nil unless the short form can give a schedule's very hours.
func ShortOf(s *schedule.Schedule) *Short {
	var window schedule.Window
	switch {
	case s == nil:
		return nil
	case !s.Enabled && len(s.Windows) == 0:
	case s.Enabled && len(s.Windows) == 1 && s.Windows[0].Dated == nil:
		window = s.Windows[0]
	default:
		return nil
	}
	week := []byte("0000000")
	for day := range time.Weekday(7) {
		if window.Days.Has(day) {
			week[day] = '1'
		}
	}
	return &Short{string(week), window.On, window.Off}
}

// Record spells it out.
func (s Stored) Record() Record {
	r := Record{Device: s.Device, Group: s.Group, Calendar: s.Calendar, ETag: s.ETag, Deleted: s.ETag == "", Configured: s.Configured, Part: s.Part, Parts: s.Parts}
	if s.Schedule != nil {
		r.Schedule = new(SetSchedule{Device: s.Device, Group: s.Group, Revision: s.ScheduleRevision, Schedule: *s.Schedule}.Payload())
	}
	switch {
	case r.Deleted:
	case s.Site:
		r.Site = &SiteRequest{append([]schedule.CalendarName{}, s.Calendars...)}
	case s.Calendar != "":
		r.Dates = &CalendarRequest{s.Calendar, s.Revision, append([]schedule.Entry{}, s.Dates...)}
	case s.Row != nil:
		r.Details, r.Lock, r.Fault = s.details(), s.Row.Lock, s.Row.Fault
		if hold := s.Row.Hold; hold != nil {
			r.Hold = &Opinion{Reason: devices.ReasonButton, State: hold.State, Since: hold.Since, Until: hold.Until}
		}
		for _, o := range s.Row.Overrides.All() {
			r.Overrides = append(r.Overrides, OpinionOf(o))
		}
	}
	return r
}

func (s Stored) details() map[string]any {
	details := map[string]any{"device": s.Device}
	if s.Revision != nil {
		details["revision"] = *s.Revision
	}
	for _, field := range devices.Fields {
		switch text := field.Get(&s.Row.Details); {
		case text == "":
		case field.Number:
			details[string(field.Key)] = json.Number(text)
		default:
			details[string(field.Key)] = text
		}
	}
	return details
}

// An entry's and a window's JSON is never longer than these say.
func entryBytes(e schedule.Entry) int   { return 80 + 6*len(e.Label) }
func windowBytes(w schedule.Window) int { return 160 + 13*len(w.Dating().Dates) }

// Split gives it whole, or in parts that each fit a message and differ only in their dates or windows.
func (s Stored) Split() []Stored {
	var parts []Stored
	for _, dates := range runs(s.Dates, entryBytes) {
		part := s
		part.Dates = dates
		parts = append(parts, part)
	}
	if s.Schedule != nil {
		for _, windows := range runs(s.Schedule.Windows, windowBytes) {
			part := s
			part.Schedule = new(*s.Schedule)
			part.Schedule.Windows = windows
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return []Stored{s}
	}
	for i := range parts {
		parts[i].Part, parts[i].Parts = i+1, len(parts)
	}
	return parts
}

// runs cuts a list that is too long for one part. It gives nil for any other.
func runs[T any](list []T, bytes func(T) int) (cut [][]T) {
	start, size := 0, 0
	for i, item := range list {
		if size += bytes(item); size > partBytes {
			cut, start, size = append(cut, list[start:i]), i, bytes(item)
		}
	}
	if cut == nil {
		return nil
	}
	return append(cut, list[start:])
}

// Bytes estimates the size of its record.
func (s Stored) Bytes() int {
	size := 400
	for _, entry := range s.Dates {
		size += entryBytes(entry)
	}
	if s.Schedule != nil {
		for _, window := range s.Schedule.Windows {
			size += windowBytes(window)
		}
	}
	return size
}

// What changes a device without a request.
const (
	SourceDevice store.Source = "device"
	VerbFault    Verb         = "fault"
	VerbButton   Verb         = "button"
)

// Cause is what made a change.
type Cause struct {
	At     time.Time    `json:"at"`
	Verb   Verb         `json:"verb"`
	Source store.Source `json:"source"`
	By     string       `json:"by,omitempty"`
}

// Changed is a message on the changes topic.
type Changed struct {
	Seq int64 `json:"seq"`
	Cause
	Record
}
