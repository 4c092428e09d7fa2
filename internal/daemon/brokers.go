package daemon

import (
	"context"

	"github.com/tapwheel/tapwheel/internal/broker"
	"github.com/tapwheel/tapwheel/internal/config"
	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/refusals"
)

// brokers says how the two links connect.
type brokers struct {
	devices, requests link.Options
	hasCloud          bool
	embedded          *broker.Broker // nil if the local broker is another
	refusals          *refusals.Log
}

// startBrokers starts the embedded broker, if the configuration has one.
func (d *daemon) startBrokers() (b brokers, err error) {
	cfg := d.Config
	b = brokers{
		devices:  d.currentCredentials((*config.Config).DeviceLink),
		requests: d.currentCredentials((*config.Config).RequestLink),
		hasCloud: cfg.Cloud != nil,
		refusals: new(refusals.Log),
	}
	if cfg.Local.URL != "" {
		return b, nil
	}
	options, err := cfg.EmbeddedBroker()
	if err != nil {
		return b, err
	}
	options.Log, options.Refusals = d.Log, b.refusals
	if b.embedded, err = broker.Start(options); err != nil {
		return b, err
	}
	b.devices = b.embedded.Admit(b.devices)
	if !b.hasCloud {
		b.requests = b.embedded.Admit(b.requests)
	}
	return b, nil
}

// localURL is the devices' broker.
func (b brokers) localURL() string {
	if b.embedded != nil {
		return b.embedded.URL()
	}
	return b.devices.URLs[0]
}

// health says why the embedded broker cannot serve clients; nil if it can, or is not in use.
func (b brokers) health() error {
	if b.embedded == nil {
		return nil
	}
	return b.embedded.Health()
}

// tendBroker looks after the embedded broker until ctx ends, and keeps its alerts true.
func (d *daemon) tendBroker(ctx context.Context) {
	report := func(c broker.Condition) {
		d.trouble("broker", c.Failure)
		d.trouble("broker_full", c.Full)
	}
	if d.links.embedded == nil {
		report(broker.Condition{}) // an earlier run may have used it
		return
	}
	d.links.embedded.Tend(ctx, report)
}

// outlet is the way for statuses and events into a session of the request link.
type outlet interface {
	Publish(context.Context, link.Message) error
	Run(context.Context) error
}

// outlet also gives the way for the session's last message, once Run has ended.
func (b brokers) outlet(s *link.Session) (out outlet, last func(context.Context, link.Message) error) {
	if b.hasCloud {
		spacer := link.NewSpacer(s.Publish)
		return spacer, spacer.PublishLast
	}
	return broker.NewRepeater(b.embedded, s), s.Publish
}

func (b brokers) close() {
	if b.embedded != nil {
		b.embedded.Close()
	}
}
