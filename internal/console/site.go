package console

import (
	"net/http"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
)

const (
	shownAlerts     = 20
	suggestedGroups = 500
)

func (s server) site(*http.Request) (any, *api.Error) { return s.gateway.Site(shownAlerts), nil }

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
}

func (s server) choices(*http.Request) (any, *api.Error) {
	offered := choices{Groups: []devices.GroupName{}, Calendars: []schedule.CalendarName{}}
	groups, profiles := s.gateway.GroupNames(), s.gateway.Site(0).Profiles
	offered.Groups = append(offered.Groups, groups[:min(len(groups), suggestedGroups)]...)
	for _, calendar := range s.gateway.Calendars() {
		offered.Calendars = append(offered.Calendars, calendar.Name)
	}
	for _, name := range profiles.Names() {
		offered.Profiles = append(offered.Profiles, profile{name, !profiles[name].UsesID(), profiles[name].Spec.TopicExample})
	}
	return offered, nil
}
