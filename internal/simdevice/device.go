package simdevice

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/wake"
)

const reconnectPause = 200 * time.Millisecond

var errPowerCut = errors.New("the power was cut")

// Device is a Plug on a broker. It is safe for concurrent use.
type Device struct {
	switched func(on bool)
	cuts     chan (<-chan struct{}) // each is closed when the power returns

	mu      sync.Mutex
	plug    *Plug
	publish func(link.Message) // nil while disconnected
}

// NewDevice takes over a plug. Switched hears of each change of its relay, and
// must not call the Device.
func NewDevice(plug *Plug, switched func(on bool)) *Device {
	return &Device{plug: plug, switched: switched, cuts: make(chan (<-chan struct{}))}
}

// Run keeps the device connected, while it has power, until ctx ends.
func (d *Device) Run(ctx context.Context, brokerURL string) {
	talk := &conversation{Device: d}
	link.Run(ctx, link.Options{
		URLs:       []string{brokerURL},
		ClientID:   "sim-" + rand.Text(),
		Will:       new(d.plug.firmware.will()),
		MaxBackoff: reconnectPause,
		OnDown:     func(error) { talk.sitOutCut(ctx) },
	}, func() link.Conversation { return talk })
}

// Do acts on the plug, as in Do((*Plug).Press). What the plug says while it is
// disconnected is lost.
func (d *Device) Do(action func(*Plug) []link.Message) {
	d.mu.Lock()
	defer d.mu.Unlock()
	was := d.plug.On()
	said := action(d.plug)
	if d.plug.On() != was {
		d.switched(!was)
	}
	if d.publish != nil {
		for _, m := range said {
			d.publish(m)
		}
	}
}

// Pass is [Plug.Pass]. A device has no clock of its own.
func (d *Device) Pass(elapsed time.Duration) {
	d.Do(func(p *Plug) []link.Message { return p.Pass(elapsed) })
}

// CutPower waits until the device is connected, and drops the connection so
// that the broker publishes its will. After restore it comes up off.
func (d *Device) CutPower(ctx context.Context) (restore func()) {
	restored := make(chan struct{})
	select {
	case d.cuts <- restored:
	case <-ctx.Done():
	}
	return func() { close(restored) }
}

func (d *Device) setPublish(publish func(link.Message)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.publish = publish
}

type conversation struct {
	*Device
	restored <-chan struct{} // nil unless the power is cut
}

func (c *conversation) Receive(_ context.Context, m link.Incoming) {
	c.Do(func(p *Plug) []link.Message { return p.Receive(m.Message) })
	m.Ack()
}

func (c *conversation) Serve(ctx context.Context, s *link.Session) error {
	if err := s.Subscribe(ctx, 0, c.plug.firmware.filters()...); err != nil {
		return err
	}
	defer c.setPublish(nil)
	c.Do(func(p *Plug) []link.Message {
		// Set within the action, so that nothing is said ahead of the greeting.
		c.publish = func(m link.Message) { _ = s.Publish(ctx, m) } // a lost connection ends ctx
		return p.Greet()
	})
	select {
	case <-ctx.Done():
		return ctx.Err()
	case c.restored = <-c.cuts:
		return errPowerCut
	}
}

func (c *conversation) sitOutCut(ctx context.Context) {
	if c.restored == nil {
		return
	}
	c.Do((*Plug).LosePower)
	wake.Await(ctx, c.restored)
	c.restored = nil
}
