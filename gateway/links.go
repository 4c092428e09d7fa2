package gateway

import (
	"context"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/wake"
)

// Message is an MQTT message to or from the gateway.
type Message = devices.Message

// DeviceLinkUp starts a connection to the devices' broker. NextCommand then
// gives every subscription again, and the state wanted now for every device.
func (g *Gateway) DeviceLinkUp() { g.with((*Core).DeviceLinkUp) }

// DeviceLinkDown reports a lost connection or a failed attempt.
func (g *Gateway) DeviceLinkDown(cause error) { g.with(func(c *Core) { c.DeviceLinkDown(cause) }) }

// RequestLinkUp says that requests are subscribed to. NextPublication then
// gives every status again.
func (g *Gateway) RequestLinkUp() { g.with((*Core).RequestLinkUp) }

// RequestLinkDown reports a lost connection or a failed attempt.
func (g *Gateway) RequestLinkDown(cause error) { g.with(func(c *Core) { c.RequestLinkDown(cause) }) }

// Receive takes a message from the devices' broker. It does not block, and says if it was a device's.
func (g *Gateway) Receive(m Message) (taken bool) {
	return read(g, func(c *Core) bool { return c.Receive(m) })
}

// Claims says that a device has the plug at an address, or that it is owed an off.
func (g *Gateway) Claims(a devices.Address) bool {
	return read(g, func(c *Core) bool { return c.units.byTopic.at(c.catalog.CommandTopic(a)) != nil })
}

// Listening gives the filters that NextCommand has subscribed to or is about to, and the number of devices.
func (g *Gateway) Listening() (filters []string, count int) {
	g.with(func(c *Core) {
		for _, shape := range c.routes.shapes {
			filters = append(filters, shape.Filters()...)
		}
		count = len(c.units.byID)
	})
	return filters, count
}

// NextCommand waits for something to do on the devices' broker. The command
// is built as it is returned: call this only when ready to send.
func (g *Gateway) NextCommand(ctx context.Context) (Outgoing, error) {
	return await(ctx, g.urgently, g.commands, (*Core).NextCommand)
}

// Delivered takes published events out of the outbox.
func (g *Gateway) Delivered(receipt Receipt) { g.with(func(c *Core) { c.Delivered(receipt) }) }

// FoundStatus says that the requests' broker retains a status of a device. If
// there is no such device, the status is cleared.
func (g *Gateway) FoundStatus(id devices.ID) {
	g.with(func(c *Core) { c.publisher.clearStray(id, &c.units) })
}

// NextPublication waits for an event or a status to publish, at QoS 1.
func (g *Gateway) NextPublication(ctx context.Context) (Publication, error) {
	return await(ctx, g.with, g.publications, (*Core).NextPublication)
}

func await[T any](ctx context.Context, with func(func(*Core)), ready signal, next func(*Core) (T, bool)) (value T, err error) {
	for ctx.Err() == nil {
		var ok bool
		if with(func(c *Core) { value, ok = next(c) }); ok {
			return value, nil
		}
		wake.Await(ctx, ready)
	}
	return value, ctx.Err()
}
