package console

import (
	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/service"
	"github.com/tapwheel/tapwheel/schedule"
)

const suggestedGroups = 500

// choices is what forms offer.
type choices struct {
	Groups    []devices.GroupName     `json:"groups"`
	Calendars []schedule.CalendarName `json:"calendars"`
	Profiles  []profile               `json:"profiles"`
}

type profile struct {
	Name       devices.ProfileName `json:"name"`
	NeedsTopic bool                `json:"needs_topic"`
	Example    string              `json:"example"`
	Channels   bool                `json:"channels"`
}

func (s server) choices(service.Call) (any, *api.Error) {
	offered := choices{Groups: []devices.GroupName{}, Calendars: []schedule.CalendarName{}}
	groups, profiles := s.Gateway.GroupNames(), s.Gateway.Site(0).Profiles
	offered.Groups = append(offered.Groups, groups[:min(len(groups), suggestedGroups)]...)
	for _, calendar := range s.Gateway.Calendars() {
		offered.Calendars = append(offered.Calendars, calendar.Name)
	}
	for _, name := range profiles.Names() {
		offered.Profiles = append(offered.Profiles, profile{name, !profiles[name].UsesID(), profiles[name].Spec.TopicExample, profiles[name].Spec.Channels != nil})
	}
	return offered, nil
}
