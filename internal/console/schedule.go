package console

import (
	"net/http"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// draft is where editing a schedule starts.
type draft struct {
	// Request would store the schedule as it is. It has no revision.
	Request protocol.Schedule `json:"request"`
	// ETag is empty for a group that does not exist yet.
	ETag gateway.ETag `json:"etag"`
	// Members is a group's.
	Members *members `json:"members,omitempty"`
	// Stored says that the target has a schedule of its own.
	Stored bool   `json:"stored"`
	Name   string `json:"name"`
	// Fallback is a device's group, if that has a schedule.
	Fallback devices.GroupName `json:"fallback"`
	// UsualCalendars are followed by a schedule that names none.
	UsualCalendars []schedule.CalendarName `json:"usual_calendars"`
}

func (s server) schedule(r *http.Request) (any, *gateway.Error) {
	var found *draft
	group := devices.GroupName(r.URL.Query().Get("group"))
	if group == "" {
		s.gateway.View(func(c *gateway.Core) { found = deviceDraft(c, idOf(r)) })
		return found, nil
	}
	s.gateway.View(func(c *gateway.Core) { found = groupDraft(c, group) })
	for _, g := range s.gateway.Glances() {
		if g.Group == group {
			found.Members.add(&g)
		}
	}
	return found, nil
}

func blankSchedule() schedule.Schedule {
	return schedule.Schedule{Enabled: true, Apply: schedule.ApplyNow}
}

func usualCalendars(c *gateway.Core, group devices.GroupName) []schedule.CalendarName {
	return c.WouldFollow(&schedule.Schedule{}, group).Schedule.Calendars
}

func groupDraft(c *gateway.Core, group devices.GroupName) *draft {
	set, stored := c.GroupSchedule(group)
	if !stored {
		set.Schedule = blankSchedule()
	}
	request := protocol.FormatSchedule(gateway.SetSchedule{Group: group, Schedule: set.Schedule})
	return &draft{Request: request, ETag: c.GroupETag(group), Members: &members{}, Stored: stored, UsualCalendars: usualCalendars(c, "")}
}

// deviceDraft starts a device that has no schedule from a copy of its group's.
func deviceDraft(c *gateway.Core, id devices.ID) *draft {
	record, exists := c.Record(id)
	if !exists {
		return nil
	}
	d := &draft{ETag: record.ETag, Stored: record.Schedule != nil, Name: record.Name, UsualCalendars: usualCalendars(c, record.Group)}
	start := blankSchedule()
	if shared, ok := c.GroupSchedule(record.Group); ok {
		d.Fallback, start = record.Group, shared.Schedule
		start.Calendars = nil // so that it keeps following the group's
	}
	if d.Stored {
		start = *record.Schedule
	}
	d.Request = protocol.FormatSchedule(gateway.SetSchedule{Device: id, Schedule: start})
	return d
}

// listedClashes is the most that a preview lists.
const listedClashes = 5

type preview struct {
	Now      time.Time         `json:"now"`
	Week     []day             `json:"week"`
	Warnings []gateway.Warning `json:"warnings"`
	// Clashes are the first of ClashCount, from today on.
	Clashes    []schedule.Clash `json:"clashes"`
	ClashCount int              `json:"clash_count"`
}

// preview draws a schedule request with the warnings that it would get, and stores nothing.
func (s server) preview(r *http.Request) (any, *gateway.Error) {
	payload, refusal := readBody(r, protocol.MaxBytes)
	if refusal != nil {
		return nil, refusal
	}
	request, refusal := protocol.Parse(gateway.VerbSchedule, payload)
	if refusal != nil {
		return nil, refusal
	}
	var set gateway.SetSchedule
	if len(request.Changes) == 1 {
		set, _ = request.Changes[0].(gateway.SetSchedule)
	}
	if set.Device == "" && set.Group == "" {
		return nil, gateway.Refuse(gateway.CodeInvalid, "items", words.Say("page.oneSchedule"))
	}
	var p plan
	var review gateway.Review
	var exists bool
	s.gateway.View(func(c *gateway.Core) {
		// A group's new schedule takes nothing from its old one, so it is drawn as of no group.
		var record gateway.DeviceRecord
		record, exists = c.Record(set.Device)
		p, review = planFor(c, &set.Schedule, record.Group), c.Review(request.Changes)
	})
	if set.Device != "" && !exists {
		return nil, gateway.Refuse(gateway.CodeNotFound, "device", words.Say("page.deviceGone"))
	}
	if len(review.Objections) > 0 {
		return nil, review.Objections[0].Error
	}
	shown := preview{Now: p.why.At, Week: p.days(0, 7)}
	for _, warning := range review.Warnings {
		shown.Warnings = append(shown.Warnings, warning.In(LanguageOf(r)))
	}
	if set.Schedule.Enabled {
		clashes := p.followed.Following().WorkdaysInBreaks(shown.Week[0].Date)
		shown.Clashes, shown.ClashCount = clashes[:min(len(clashes), listedClashes)], len(clashes)
	}
	return shown, nil
}
