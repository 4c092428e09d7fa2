package console

import (
	"cmp"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/bars"
	"github.com/tapwheel/tapwheel/internal/explain"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/internal/service"
	"github.com/tapwheel/tapwheel/schedule"
)

// span is when a switch by hand would start and end, in the zone of its target's schedule.
type span struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
}

// span places what a person chose on the target's own clock, which the browser does not know, and refuses what the
// gateway would. "from", unless empty for now, is a date and time. So is "until"; or it is "tomorrow", "monday", or a length.
func (s server) span(c service.Call) (any, *api.Error) {
	change := api.SetOverride{Device: devices.ID(c.Query("device")), Group: devices.GroupName(c.Query("group")), State: devices.StateOf(c.Query("state") == "on")}
	now := s.nowFor(change.Target())
	shown := span{From: now.Truncate(time.Second)}
	var known bool
	if text := c.Query("from"); text != "" {
		if shown.From, known = readWallTime(text, now.Location()); !known || !shown.From.After(now) {
			return nil, api.Refusal(api.CodeInvalid, "from", "switch.start_passed")
		}
		change.From = shown.From
	}
	if length, isLength := protocol.ParseDuration(c.Query("until")); isLength {
		change.For, shown.Until = length, shown.From.Add(length)
	} else {
		shown.Until, known = readEnd(c.Query("until"), shown.From)
		if !known || !shown.Until.After(shown.From) || shown.Until.After(shown.From.AddDate(1, 0, 1)) {
			return nil, api.Refusal(api.CodeInvalid, "until", "switch.end")
		}
		change.Until = shown.Until
	}
	if objections := s.Gateway.Review([]api.Change{change}).Objections; len(objections) > 0 {
		return nil, objections[0].Error
	}
	return shown, nil
}

func (s server) nowFor(target api.Target) time.Time {
	if d, exists := s.Gateway.Device(target.Device); exists {
		return d.Why.At
	}
	group, _ := s.Gateway.Group(target.Group)
	return bars.OfSchedule(group.Followed, s.Gateway.Now()).Now()
}

// readEnd ends "until" a day at that day's first instant, so that its hours run as usual.
func readEnd(text string, start time.Time) (time.Time, bool) {
	zone := start.Location()
	day := schedule.DateOf(start, zone) + 1
	switch text {
	case "monday":
		day += schedule.Date(7+time.Monday-day.Weekday()) % 7
	case "tomorrow":
	default:
		return readWallTime(text, zone)
	}
	return day.At(0, zone), true
}

func readWallTime(text string, zone *time.Location) (time.Time, bool) {
	reading, err := time.Parse("2006-01-02T15:04", text)
	return schedule.DateOf(reading, time.UTC).At(schedule.TimeOfDayOf(reading), zone), err == nil
}

// deleting says what a delete request would switch, and stores nothing.
func (s server) deleting(c service.Call) (any, *api.Error) {
	request, refusal := readRequest(c, api.VerbDelete)
	if refusal != nil {
		return nil, refusal
	}
	review := s.Gateway.Review(request.Changes)
	for _, objection := range review.Objections {
		refusal = cmp.Or(refusal, objection.Error)
	}
	return explain.EffectsIn(c.Actor.Language, review.Effects, s.Gateway.Now()), refusal
}

func readRequest(c service.Call, verb api.Verb) (api.Request, *api.Error) {
	payload, refusal := c.Upload(protocol.MaxBytes)
	if refusal != nil {
		return api.Request{}, refusal
	}
	return protocol.Parse(verb, payload)
}
