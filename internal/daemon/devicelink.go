package daemon

import (
	"context"
	"errors"
	"log/slog"

	"golang.org/x/sync/errgroup"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/internal/link"
)

// reportQoS is that of the subscriptions to devices. In a clean session QoS 1
// would add no safety, and Mosquitto drops a QoS 1 burst beyond its queue.
const reportQoS = 0

// commandWindow is wide, since the local broker has no quotas.
const commandWindow = 1024

func runDeviceLink(ctx context.Context, o Options, links brokers, g *gateway.Gateway) {
	options := links.devices
	options.NoSpaces = links.embedded != nil
	options.Log, options.OnDown, options.Window = o.Log, g.DeviceLinkDown, commandWindow
	link.Run(ctx, options, func() link.Conversation { return deviceTalk{g, o.Log, o.Config.Local.QoS} })
}

// deviceTalk carries commands out and reports in.
type deviceTalk struct {
	gateway    *gateway.Gateway
	log        *slog.Logger
	commandQoS byte
}

func (t deviceTalk) Receive(_ context.Context, m link.Incoming) {
	t.gateway.Receive(gateway.Message{Topic: m.Topic, Payload: m.Payload, Retained: m.Retained})
	m.Ack()
}

func (t deviceTalk) Serve(ctx context.Context, s *link.Session) error {
	t.gateway.DeviceLinkUp()
	reports := &subscriptions{gateway: t.gateway, session: s, subject: reportsRefused, qos: reportQoS}
	tasks, talking := errgroup.WithContext(ctx)
	tasks.Go(func() error { return reports.retry(talking) })
	tasks.Go(func() error { return t.command(talking, s, reports) })
	return tasks.Wait()
}

func (t deviceTalk) command(ctx context.Context, s *link.Session, reports *subscriptions) error {
	for {
		// Room comes first, so that a command is built only when it can go.
		if err := s.WaitRoom(ctx); err != nil {
			return err
		}
		out, err := t.gateway.NextCommand(ctx)
		switch {
		case err != nil:
		case out.Subscribe != nil:
			err = reports.add(ctx, out.Subscribe...)
		default:
			err = s.Publish(ctx, link.Message{Topic: out.Topic, Payload: out.Payload, QoS: t.commandQoS})
		}
		if errors.Is(err, link.ErrInvalid) {
			t.log.Warn("a command cannot be sent", "error", err) // its device will be unconfirmed
		} else if err != nil {
			return err
		}
	}
}
