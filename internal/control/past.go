package control

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

func init() {
	routes["GET /why"] = answerJSON(server.why)
	routes["GET /history"] = answerJSON(server.history)
	routes["GET /report"] = answerJSON(server.report)
}

// Why explains a device's present state.
func (c Client) Why(ctx context.Context, device string) (api.Explanation, error) {
	return call[api.Explanation](ctx, c, http.MethodGet, "/why?device="+url.QueryEscape(device), nil)
}

func (s server) why(r *http.Request) (any, *api.Error) {
	device, refusal := lookUp(r, s.gateway.Device)
	return device.Why, refusal
}

// History gives the latest entries, oldest first.
func (c Client) History(ctx context.Context, q store.HistoryQuery) ([]store.Entry, error) {
	query := url.Values{"device": {string(q.Device)}, "since": {q.Since.Format(time.RFC3339)}, "limit": {strconv.Itoa(q.Limit)}}
	return call[[]store.Entry](ctx, c, http.MethodGet, "/history?"+query.Encode(), nil)
}

func (s server) history(r *http.Request) (any, *api.Error) {
	query := store.HistoryQuery{Device: devices.ID(r.FormValue("device"))}
	var badLimit error
	query.Limit, badLimit = strconv.Atoi(r.FormValue("limit"))
	if err := errors.Join(badLimit, query.Since.UnmarshalText([]byte(r.FormValue("since")))); err != nil {
		return nil, api.Errorf(api.CodeInvalid, "", "%v", err)
	}
	entries, err := s.gateway.History(query)
	if err != nil {
		return nil, api.Errorf(api.CodeUnavailable, "", "%v", err)
	}
	entries = api.HistoryIn(words.English, entries)
	for _, entry := range entries {
		if entry.Device == query.Device {
			return entries, nil // a deleted device has a history too
		}
	}
	if _, unknown := lookUp(r, s.gateway.DeviceStatus); query.Device != "" && unknown != nil {
		return nil, unknown
	}
	return entries, nil
}

// Report gives hours and energy for two dates and those between.
func (c Client) Report(ctx context.Context, from, to schedule.Date) (api.Usage, error) {
	return call[api.Usage](ctx, c, http.MethodGet, "/report?from="+from.String()+"&to="+to.String(), nil)
}

func (s server) report(r *http.Request) (any, *api.Error) {
	from, badFrom := schedule.ParseDate(r.FormValue("from"))
	to, badTo := schedule.ParseDate(r.FormValue("to"))
	if err := errors.Join(badFrom, badTo); err != nil {
		return nil, api.Errorf(api.CodeInvalid, "", "%v", err)
	}
	report, err := s.gateway.Usage(from, to)
	if err != nil {
		return nil, api.Errorf(api.CodeUnavailable, "", "%v", err)
	}
	return report, nil
}
