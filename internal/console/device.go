package console

import (
	"net/http"
	"strconv"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

const (
	shownEntries = 40
	chartedDays  = 14
	// maxWeeksAhead is as far as a page may turn.
	maxWeeksAhead = 520
)

type device struct {
	Why api.Explanation `json:"why"`
	// Schedule has its defaults filled in, and is null if there is none.
	Schedule *schedule.Schedule `json:"schedule"`
	// OwnHours says that Schedule is not its group's, and OwnCalendars that it names its calendars itself.
	OwnHours     bool   `json:"own_hours"`
	OwnCalendars bool   `json:"own_calendars"`
	Week         []day  `json:"week"`
	Topic        string `json:"topic"`
	Watts        int32  `json:"watts"`
}

// idOf reads the id from the query, since "." and ".." are ids.
func idOf(r *http.Request) devices.ID { return devices.ID(r.URL.Query().Get("device")) }

func (s server) device(r *http.Request) (any, *api.Error) {
	d, exists := s.gateway.Device(idOf(r))
	if !exists {
		return nil, nil
	}
	weeks, _ := strconv.Atoi(r.URL.Query().Get("week"))
	shown := device{Why: d.Why, Schedule: d.Followed.Schedule, Watts: d.Watts, OwnHours: d.Schedule != nil, Week: planOf(d).days(7*min(max(weeks, 0), maxWeeksAhead), 7)}
	shown.OwnCalendars = shown.OwnHours && d.Schedule.Calendars != nil
	if profile := s.gateway.Site(0).Profiles[d.Profile]; profile == nil || !profile.UsesID() {
		shown.Topic = d.Topic
	}
	return shown, nil
}

func (s server) history(r *http.Request) (any, *api.Error) {
	entries, err := s.gateway.History(store.HistoryQuery{Device: idOf(r), Limit: shownEntries})
	if err != nil {
		return nil, unavailable(err)
	}
	return api.HistoryIn(LanguageOf(r), entries), nil
}

func (s server) usage(r *http.Request) (any, *api.Error) {
	now := s.gateway.Now()
	today := schedule.DateOf(now, now.Location())
	days, err := s.gateway.Days(idOf(r), today-chartedDays+1, today)
	if err != nil {
		return nil, unavailable(err)
	}
	return days, nil
}
