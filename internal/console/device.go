package console

import (
	"net/http"
	"strconv"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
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
	Why gateway.Explanation `json:"why"`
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

func (s server) device(r *http.Request) (any, *gateway.Error) {
	var p plan
	var shown *device
	// One view, so that the status's etag stands for all that is shown.
	s.gateway.View(func(c *gateway.Core) {
		record, exists := c.Record(idOf(r))
		if !exists {
			return
		}
		p, _ = planOf(c, record.ID)
		shown = &device{Why: p.why, Schedule: p.followed.Schedule, Watts: record.Watts, OwnHours: record.Schedule != nil}
		shown.OwnCalendars = shown.OwnHours && record.Schedule.Calendars != nil
		if profile := c.Profiles()[record.Profile]; profile == nil || !profile.UsesID() {
			shown.Topic = record.Topic
		}
	})
	if shown != nil {
		weeks, _ := strconv.Atoi(r.URL.Query().Get("week"))
		shown.Week = p.days(7*min(max(weeks, 0), maxWeeksAhead), 7)
	}
	return shown, nil
}

// history and usage write what is unsaved to the disk, so the page does not poll them.
func (s server) history(r *http.Request) (any, *gateway.Error) {
	entries, err := s.gateway.History(store.HistoryQuery{Device: idOf(r), Limit: shownEntries})
	if err != nil {
		return nil, unavailable(err)
	}
	return append([]store.Entry{}, entries...), nil
}

func (s server) usage(r *http.Request) (any, *gateway.Error) {
	now := s.now()
	today := schedule.DateOf(now, now.Location())
	days, err := s.gateway.Days(idOf(r), today-chartedDays+1, today)
	if err != nil {
		return nil, unavailable(err)
	}
	return days, nil
}
