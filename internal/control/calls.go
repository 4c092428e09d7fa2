package control

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/calendars"
	"github.com/tapwheel/tapwheel/internal/discovery"
	"github.com/tapwheel/tapwheel/internal/service"
	"github.com/tapwheel/tapwheel/internal/sheet"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// Request sends the JSON that MQTT would carry. A refusal is a reply, not an error.
func (c Client) Request(ctx context.Context, verb api.Verb, payload []byte) (api.Reply, error) {
	return c.submit(ctx, "/api/v1/"+string(verb), payload)
}

func (c Client) submit(ctx context.Context, path string, payload []byte) (reply api.Reply, err error) {
	content, err := c.fetch(ctx, http.MethodPost, path+"?if_match="+url.QueryEscape(string(c.IfMatch)), payload)
	if content != nil {
		err = json.Unmarshal(content, &reply)
	}
	return reply, err
}

// Status is the gateway and some or all of its devices.
type Status struct {
	Gateway api.Status         `json:"gateway"`
	Devices []api.DeviceStatus `json:"devices"`
	// Found counts the plugs that are online and belong to no device.
	Found int `json:"found,omitempty"`
}

// Status describes the gateway and all its devices.
func (c Client) Status(ctx context.Context) (status Status, err error) {
	if status.Devices, err = get[[]api.DeviceStatus](ctx, c, "/api/v1/devices"); err == nil {
		status.Gateway, err = get[api.Status](ctx, c, "/api/v1/status")
	}
	if err != nil {
		return status, err
	}
	found, err := c.Found(ctx)
	status.Found = found.Waiting()
	return status, err
}

// DeviceStatus describes the gateway and one device.
func (c Client) DeviceStatus(ctx context.Context, device string) (Status, error) {
	why, err := c.Why(ctx, device)
	if err != nil {
		return Status{}, err
	}
	gateway, err := get[api.Status](ctx, c, "/api/v1/status")
	return Status{Gateway: gateway, Devices: []api.DeviceStatus{why.Status}}, err
}

// Device describes one device in full, with the calendars that it follows.
func (c Client) Device(ctx context.Context, device string) (service.Device, error) {
	return get[service.Device](ctx, c, "/console/device?calendars&device="+url.QueryEscape(device))
}

// Why explains a device's present state.
func (c Client) Why(ctx context.Context, device string) (api.Explanation, error) {
	reply, err := post[struct{ Data api.Explanation }](ctx, c, "/api/v1/why", map[string]string{"device": device})
	return reply.Data, err
}

// NotOff gives the members of a group that have not confirmed off, in order.
func (c Client) NotOff(ctx context.Context, group string) ([]devices.ID, error) {
	return get[[]devices.ID](ctx, c, "/console/not-off?group="+url.QueryEscape(group))
}

// GroupSchedule gives a group's schedule.
func (c Client) GroupSchedule(ctx context.Context, group string) (service.Schedule, error) {
	return get[service.Schedule](ctx, c, "/console/stored-schedule?group="+url.QueryEscape(group))
}

// Schedule gives a device's own schedule, else its group's.
func (c Client) Schedule(ctx context.Context, device string) (service.Schedule, error) {
	return get[service.Schedule](ctx, c, "/console/stored-schedule?device="+url.QueryEscape(device))
}

// History gives take the latest entries one by one, oldest first.
func (c Client) History(ctx context.Context, q store.HistoryQuery, take func(store.Entry) error) error {
	query := url.Values{"device": {string(q.Device)}, "since": {q.Since.Format(time.RFC3339)}, "limit": {strconv.Itoa(q.Limit)}}
	return c.stream(ctx, "/console/history?plain&"+query.Encode(), func(answer io.Reader) error {
		list := json.NewDecoder(answer)
		_, err := list.Token()
		for err == nil && list.More() {
			var entry store.Entry
			if err = list.Decode(&entry); err == nil {
				err = take(entry)
			}
		}
		if err == nil {
			_, err = list.Token() // fails if the list broke off
		}
		return err
	})
}

// Report gives hours and energy for two dates and those between.
func (c Client) Report(ctx context.Context, from, to schedule.Date) (api.Usage, error) {
	return get[api.Usage](ctx, c, "/console/report?from="+from.String()+"&to="+to.String())
}

// Calendars describes every calendar, in order of name.
func (c Client) Calendars(ctx context.Context) ([]api.CalendarStatus, error) {
	return get[[]api.CalendarStatus](ctx, c, "/console/calendars")
}

// Calendar gives one calendar's dates.
func (c Client) Calendar(ctx context.Context, name string) (api.CalendarRequest, error) {
	return get[api.CalendarRequest](ctx, c, "/console/calendar?name="+url.QueryEscape(name))
}

// ImportCalendar stores all of the dates, or none.
func (c Client) ImportCalendar(ctx context.Context, dates calendars.Import) (calendars.Imported, error) {
	return post[calendars.Imported](ctx, c, "/console/calendar", dates)
}

// Import applies a sheet, or in a dry run only compares it. A refusal is a result, not an error.
// Unless asked to list the changes, it only counts them, and names what it changed.
func (c Client) Import(ctx context.Context, s sheet.Sheet, dryRun, list bool) (sheet.Result, error) {
	return post[sheet.Result](ctx, c, fmt.Sprintf("/console/sheet?dry_run=%t&list=%t", dryRun, list), s)
}

// Export gives every device and schedule.
func (c Client) Export(ctx context.Context) (sheet.Sheet, error) {
	return get[sheet.Sheet](ctx, c, "/console/sheet")
}

// Backup lends save the content of a backup file.
func (c Client) Backup(ctx context.Context, save func(io.Reader) error) error {
	return c.stream(ctx, "/console/backup", save)
}

// Reload makes the gateway read its configuration again.
func (c Client) Reload(ctx context.Context) error {
	_, err := c.fetch(ctx, http.MethodPost, "/console/reload", nil)
	return err
}

// TrustClock tells the gateway that the system's clock is right.
func (c Client) TrustClock(ctx context.Context) error {
	_, err := c.fetch(ctx, http.MethodPost, "/console/trust-clock", nil)
	return err
}

// Circuits gives each circuit's load and plan.
func (c Client) Circuits(ctx context.Context) ([]api.Circuit, error) {
	return get[[]api.Circuit](ctx, c, "/api/v1/circuits")
}

// Warmups gives a device's planned warm-ups on some dates.
func (c Client) Warmups(ctx context.Context, device string, first schedule.Date, days int) ([]api.Warmup, error) {
	return get[[]api.Warmup](ctx, c, fmt.Sprintf("/console/warmups?device=%s&from=%s&days=%d", url.QueryEscape(device), first, days))
}

// Found lists the plugs that belong to no device.
func (c Client) Found(ctx context.Context) (discovery.Listing, error) {
	return get[discovery.Listing](ctx, c, "/api/v1/found")
}

// AwaitPress is Found for someone who is waiting for a press, and calls again within seconds.
func (c Client) AwaitPress(ctx context.Context) (discovery.Listing, error) {
	return post[discovery.Listing](ctx, c, "/console/found/wait", nil)
}

// Adopt is a request of the device verb for a plug that was found.
func (c Client) Adopt(ctx context.Context, payload []byte) (api.Reply, error) {
	return c.submit(ctx, "/console/found/adopt", payload)
}
