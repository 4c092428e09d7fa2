package control

import (
	"context"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/discovery"
)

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
