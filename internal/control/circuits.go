package control

import (
	"context"
	"fmt"
	"net/url"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
)

// Circuits gives each circuit's load and plan.
func (c Client) Circuits(ctx context.Context) ([]api.Circuit, error) {
	return get[[]api.Circuit](ctx, c, "/api/v1/circuits")
}

// Warmups gives a device's planned warm-ups on some dates.
func (c Client) Warmups(ctx context.Context, device string, first schedule.Date, days int) ([]api.Warmup, error) {
	return get[[]api.Warmup](ctx, c, fmt.Sprintf("/console/warmups?device=%s&from=%s&days=%d", url.QueryEscape(device), first, days))
}
