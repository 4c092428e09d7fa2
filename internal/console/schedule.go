package console

import (
	"cmp"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/bars"
	"github.com/tapwheel/tapwheel/internal/explain"
	"github.com/tapwheel/tapwheel/internal/service"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// draft is where editing a schedule starts.
type draft struct {
	// Request would store the schedule as it is. It has no revision.
	Request api.ScheduleRequest `json:"request"`
	// ETag is empty for a group that does not exist yet.
	ETag api.ETag `json:"etag"`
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

func (s server) schedule(c service.Call) (any, *api.Error) {
	if group := devices.GroupName(c.Query("group")); group != "" {
		return groupDraft(s.Gateway, group), nil
	}
	record, refusal := service.Find(c.Query("device"), s.Gateway.Device)
	if refusal != nil {
		return nil, refusal
	}
	return deviceDraft(s.Gateway, record), nil
}

var blankSchedule = schedule.Schedule{Enabled: true, Apply: schedule.ApplyNow}

func usualCalendars(g *gateway.Gateway, group devices.GroupName) []schedule.CalendarName {
	return g.WouldFollow(&schedule.Schedule{}, group).Schedule.Calendars
}

func groupDraft(g *gateway.Gateway, group devices.GroupName) *draft {
	stored, _ := g.Group(group)
	request := api.SetSchedule{Group: group, Schedule: *cmp.Or(stored.Schedule, &blankSchedule)}.Payload()
	return &draft{Request: request, ETag: stored.ETag, Members: &members{stored.Members, stored.Own}, Stored: stored.Schedule != nil, UsualCalendars: usualCalendars(g, "")}
}

// deviceDraft starts a device that has no schedule from a copy of its group's.
func deviceDraft(g *gateway.Gateway, record api.Device) *draft {
	d := &draft{ETag: record.Why.Status.ETag, Stored: record.Schedule != nil, Name: record.Name, UsualCalendars: usualCalendars(g, record.Group)}
	start := blankSchedule
	if shared, _ := g.Group(record.Group); shared.Schedule != nil {
		d.Fallback, start = record.Group, *shared.Schedule
		start.Calendars = nil // so that it keeps following the group's
	}
	if d.Stored {
		start = *record.Schedule
	}
	d.Request = api.SetSchedule{Device: record.ID, Schedule: start}.Payload()
	return d
}

// listedClashes is the most that a preview lists.
const listedClashes = 5

type preview struct {
	Now      time.Time     `json:"now"`
	Week     []bars.Day    `json:"week"`
	Warnings []api.Warning `json:"warnings"`
	// Clashes are the first of ClashCount, from today on.
	Clashes    []schedule.Clash `json:"clashes"`
	ClashCount int              `json:"clash_count"`
	// Effects say what saving would switch.
	Effects []string `json:"effects"`
}

// preview draws a schedule request's week, from today or the query's "from", with the warnings that it would get, and stores nothing.
func (s server) preview(c service.Call) (any, *api.Error) {
	request, refusal := readRequest(c, api.VerbSchedule)
	if refusal != nil {
		return nil, refusal
	}
	var set api.SetSchedule
	if len(request.Changes) == 1 {
		set, _ = request.Changes[0].(api.SetSchedule)
	}
	if set.Device == "" && set.Group == "" {
		return nil, api.Refuse(api.CodeInvalid, "items", words.Say("page.oneSchedule"))
	}
	// A group's new schedule takes nothing from its old one, so it is drawn as of no group.
	record, exists := s.Gateway.Device(set.Device)
	followed, review := s.Gateway.WouldFollow(&set.Schedule, record.Group), s.Gateway.Review(request.Changes)
	if set.Device != "" && !exists {
		return nil, api.Refuse(api.CodeNotFound, "device", words.Say("page.deviceGone"))
	}
	if len(review.Objections) > 0 {
		return nil, review.Objections[0].Error
	}
	p := bars.OfSchedule(followed, s.Gateway.Now())
	if i := slices.IndexFunc(review.Effects, func(e api.Effect) bool { return !e.WaitsUntil.IsZero() }); i >= 0 {
		p = p.WaitingUntil(review.Effects[i].WaitsUntil)
	}
	today := schedule.DateOf(p.Now(), p.Now().Location())
	first, err := schedule.ParseDate(cmp.Or(c.Query("from"), today.String()))
	if err != nil {
		return nil, service.Invalid("week", err)
	}
	shown := preview{Now: p.Now(), Week: p.Days(int(first-today), 7), Warnings: service.EachIn(c.Actor.Language, review.Warnings)}
	shown.Effects = explain.EffectsIn(c.Actor.Language, review.Effects, p.Now())
	if set.Schedule.Enabled {
		clashes := followed.Following().WorkdaysInBreaks(today)
		shown.Clashes, shown.ClashCount = clashes[:min(len(clashes), listedClashes)], len(clashes)
	}
	return shown, nil
}
