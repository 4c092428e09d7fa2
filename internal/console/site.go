package console

import (
	"net/http"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/schedule"
)

const (
	shownAlerts     = 20
	suggestedGroups = 500
)

// site is what every screen shows.
type site struct {
	gateway.Status
	Now time.Time `json:"now"`
	// Names has those of the devices in Alerts.
	Names map[devices.ID]string `json:"names"`
}

func (s server) site(*http.Request) (any, *gateway.Error) {
	shown := site{Names: map[devices.ID]string{}}
	s.gateway.View(func(c *gateway.Core) {
		shown.Status, shown.Now = c.BriefStatus(shownAlerts), c.LocalTime()
		for _, alert := range shown.Alerts {
			if record, ok := c.Record(alert.Device); ok {
				shown.Names[alert.Device] = record.Name
			}
		}
	})
	return shown, nil
}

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

func (s server) choices(*http.Request) (any, *gateway.Error) {
	offered := choices{Groups: []devices.GroupName{}, Calendars: []schedule.CalendarName{}}
	s.gateway.View(func(c *gateway.Core) {
		groups := c.GroupNames()
		offered.Groups = append(offered.Groups, groups[:min(len(groups), suggestedGroups)]...)
		for _, calendar := range c.Calendars() {
			offered.Calendars = append(offered.Calendars, calendar.Name)
		}
		for _, name := range c.Profiles().Names() {
			p := c.Profiles()[name]
			offered.Profiles = append(offered.Profiles, profile{name, !p.UsesID(), p.Spec.TopicExample})
		}
	})
	return offered, nil
}

// now is in the gateway's zone.
func (s server) now() (now time.Time) {
	s.gateway.View(func(c *gateway.Core) { now = c.LocalTime() })
	return now
}
