package service

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/bars"
	"github.com/tapwheel/tapwheel/internal/explain"
)

const (
	shownAlerts = 20
	// maxWeeksAhead is as far as a page may turn.
	maxWeeksAhead = 520
)

func (s *Service) status(c Call) (any, *api.Error) {
	status := s.Gateway.Status()
	status.Alerts = EachIn(c.Actor.Language, status.Alerts)
	return status, nil
}

func (s *Service) site(c Call) (any, *api.Error) {
	return explain.SiteIn(c.Actor.Language, s.Gateway.Site(shownAlerts)), nil
}

func (s *Service) statuses(Call) (any, *api.Error) { return s.Gateway.Statuses(), nil }

func (s *Service) deviceStatus(c Call) (any, *api.Error) {
	return Find(c.PathValue("id"), s.Gateway.DeviceStatus)
}

// Find reads something of a device, or refuses with not_found.
func Find[T any](id string, read func(devices.ID) (T, bool)) (T, *api.Error) {
	found, exists := read(devices.ID(id))
	if !exists {
		return found, api.Target{Device: devices.ID(clip(id))}.Missing()
	}
	return found, nil
}

// clip keeps a refusal short, whatever name was asked for.
func clip(name string) string { return fmt.Sprintf("%.64s", name) }

// Device is one device in full, for its page and for the commands about it.
type Device struct {
	Why  api.Explanation `json:"why"`
	Said explain.Page    `json:"said"`
	// Followed has its Calendars only if the query has "calendars", since they may be long.
	api.Followed
	Warnings []api.Warning `json:"warnings"`
	// Alerts are all of its own, however many the site has.
	Alerts []explain.Alert `json:"alerts"`
	// OwnHours says that Schedule is not its group's, and OwnCalendars that it names its calendars itself.
	OwnHours     bool `json:"own_hours"`
	OwnCalendars bool `json:"own_calendars"`
	// Week starts as many weeks from today as the query's "week" says.
	Week    []bars.Day      `json:"week"`
	Topic   string          `json:"topic"`
	Channel devices.Channel `json:"channel,omitempty"`
	Watts   int32           `json:"watts"`
	Warmup  devices.Warmup  `json:"warmup"`
}

func (s *Service) device(c Call) (any, *api.Error) {
	d, refusal := Find(c.Query("device"), s.Gateway.Device)
	if refusal != nil {
		return nil, refusal
	}
	weeks, _ := strconv.Atoi(c.Query("week"))
	shown := Device{
		Why: d.Why, Followed: d.Followed, Channel: d.Channel, Watts: d.Watts, Warmup: d.Warmup,
		OwnHours: d.Schedule != nil, OwnCalendars: d.Schedule != nil && d.Schedule.Calendars != nil,
		Week: bars.Of(d).Days(7*min(max(weeks, 0), maxWeeksAhead), 7),
	}
	shown.Warnings, shown.Said = EachIn(c.Actor.Language, d.Warnings), explain.WhyIn(c.Actor.Language, d.Why)
	shown.Alerts = explain.AlertsIn(c.Actor.Language, d.Alerts, map[devices.ID]string{d.ID: d.Name})
	if !c.URL.Query().Has("calendars") {
		shown.Calendars = nil
	}
	if profile := s.Gateway.Site(0).Profiles[d.Profile]; profile == nil || !profile.UsesID() {
		shown.Topic = d.Topic
	}
	return shown, nil
}

// notOff gives the members of a group that have not confirmed off, in order.
func (s *Service) notOff(c Call) (any, *api.Error) {
	group := devices.GroupName(c.Query("group"))
	var members []devices.ID
	for d := range s.Gateway.Summaries() {
		if d.Group == group && (d.Wanted != devices.Off || !d.Confirmed) {
			members = append(members, d.Device)
		}
	}
	slices.Sort(members)
	return members, nil
}

// Schedule is a stored schedule, as a request that applies only while its target stays as it was read.
type Schedule struct {
	api.ScheduleRequest
	IfMatch api.ETag `json:"if_match"`
}

// schedule gives a group's schedule, or a device's own and else its group's.
func (s *Service) schedule(c Call) (any, *api.Error) {
	name := devices.GroupName(c.Query("group"))
	var etag api.ETag // of the target that was asked for
	if !c.URL.Query().Has("group") {
		d, refusal := Find(c.Query("device"), s.Gateway.Device)
		switch {
		case refusal != nil:
			return nil, refusal
		case d.Schedule != nil:
			return Schedule{api.SetSchedule{Device: d.ID, Revision: d.Revision, Schedule: *d.Schedule}.Payload(), d.Why.Status.ETag}, nil
		case d.Group == "":
			return nil, api.Refusal(api.CodeNotFound, "", "service.device_unscheduled", d.ID)
		}
		name, etag = d.Group, d.Why.Status.ETag
	}
	group, _ := s.Gateway.Group(name)
	if group.Schedule == nil {
		return nil, api.Refusal(api.CodeNotFound, "", "service.group_unscheduled", clip(string(name)))
	}
	return Schedule{api.SetSchedule{Group: name, Revision: group.Revision, Schedule: *group.Schedule}.Payload(), cmp.Or(etag, group.ETag)}, nil
}
