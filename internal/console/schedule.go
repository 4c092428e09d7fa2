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
	s.gateway.View(func(c *gateway.Core) {
		if group := devices.GroupName(r.URL.Query().Get("group")); group != "" {
			found = groupDraft(c, group)
		} else {
			found = deviceDraft(c, idOf(r))
		}
	})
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
	return &draft{Request: request, Stored: stored, UsualCalendars: usualCalendars(c, "")}
}

// deviceDraft starts a device that has no schedule from a copy of its group's.
func deviceDraft(c *gateway.Core, id devices.ID) *draft {
	record, exists := c.Record(id)
	if !exists {
		return nil
	}
	d := &draft{Stored: record.Schedule != nil, Name: record.Name, UsualCalendars: usualCalendars(c, record.Group)}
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

type preview struct {
	Now  time.Time `json:"now"`
	Week []day     `json:"week"`
}

// preview draws a schedule request, and stores nothing.
func (s server) preview(r *http.Request) (any, *gateway.Error) {
	payload, refusal := readBody(r, protocol.MaxBytes)
	if refusal != nil {
		return nil, refusal
	}
	request, refusal := protocol.Parse(gateway.VerbSchedule, payload)
	if refusal != nil {
		return nil, refusal
	}
	if len(request.Changes) != 1 {
		return nil, gateway.Refuse(gateway.CodeInvalid, "items", words.Say("page.oneSchedule"))
	}
	set := request.Changes[0].(gateway.SetSchedule)
	var p plan
	s.gateway.View(func(c *gateway.Core) {
		// A group's new schedule takes nothing from its old one, so it is drawn as of no group.
		record, _ := c.Record(set.Device)
		p = planFor(c, &set.Schedule, record.Group)
	})
	return preview{p.why.At, p.days(0, 7)}, nil
}
