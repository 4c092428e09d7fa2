package service

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/explain"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

const (
	usualEntries = "40"
	chartedDays  = 14
)

// history gives the latest entries, oldest first. A deleted device has a history too.
// With "plain", they lack the console's words.
func (s *Service) history(c Call) (any, *api.Error) {
	limit, err := strconv.Atoi(cmp.Or(c.Query("limit"), usualEntries))
	query := store.HistoryQuery{Device: devices.ID(c.Query("device")), Limit: limit}
	if since := c.Query("since"); since != "" {
		err = errors.Join(err, query.Since.UnmarshalText([]byte(since)))
	}
	if err != nil {
		return nil, Invalid("", err)
	}
	if _, exists := s.Gateway.DeviceStatus(query.Device); query.Device != "" && !exists {
		if _, refusal := s.latest(query); refusal != nil {
			return nil, refusal
		}
	}
	language, plain := c.Actor.Language, c.URL.Query().Has("plain")
	return stream(language, func(w http.ResponseWriter) error {
		list := jsonList{w: w}
		err := s.Gateway.HistoryInBatches(query, func(entries []store.Entry) error {
			if plain {
				return list.add(api.HistoryIn(language, entries))
			}
			return list.add(explain.HistoryIn(language, entries))
		})
		if err != nil {
			return err
		}
		return list.end()
	}), nil
}

// usage gives what one device did on each of the last dates.
func (s *Service) usage(c Call) (any, *api.Error) {
	status, refusal := Find(c.Query("device"), s.Gateway.DeviceStatus)
	if refusal != nil {
		return nil, refusal
	}
	today := s.Today()
	days, err := s.Gateway.Days(status.Device, today-chartedDays+1, today)
	return days, unavailable(err)
}

// report sums every device over two dates and those between.
func (s *Service) report(c Call) (any, *api.Error) {
	from, badFrom := schedule.ParseDate(c.Query("from"))
	to, badTo := schedule.ParseDate(c.Query("to"))
	if refusal := cmp.Or(Invalid("from", badFrom), Invalid("to", badTo)); refusal != nil {
		return nil, refusal
	}
	report, err := s.Gateway.Usage(from, to)
	return report, unavailable(err)
}
