package daemon

import (
	"context"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/internal/link"
)

// reportQoS is that of the subscriptions to devices. In a clean session QoS 1
// would add no safety, and Mosquitto drops a QoS 1 burst beyond its queue.
const reportQoS = 0

// commandWindow is wide, since the local broker has no quotas.
const commandWindow = 1024

func runDeviceLink(ctx context.Context, o Options, options link.Options, g *gateway.Gateway) {
	options.Log, options.OnDown, options.Window = o.Log, g.DeviceLinkDown, commandWindow
	link.Run(ctx, options, func() link.Conversation { return deviceTalk{g, o.Config.Local.QoS} })
}

// deviceTalk carries commands out and reports in.
type deviceTalk struct {
	gateway    *gateway.Gateway
	commandQoS byte
}

func (t deviceTalk) Receive(_ context.Context, m link.Incoming) {
	t.gateway.Receive(gateway.Message{Topic: m.Topic, Payload: m.Payload, Retained: m.Retained})
	m.Ack()
}

func (t deviceTalk) Serve(ctx context.Context, s *link.Session) error {
	t.gateway.DeviceLinkUp()
	for {
		// Room comes first, so that a command is built only when it can go.
		if err := s.WaitRoom(ctx); err != nil {
			return err
		}
		out, err := t.gateway.NextCommand(ctx)
		switch {
		case err != nil:
		case out.Subscribe != nil:
			err = s.Subscribe(ctx, reportQoS, out.Subscribe...)
		default:
			err = s.Publish(ctx, link.Message{Topic: out.Topic, Payload: out.Payload, QoS: t.commandQoS})
		}
		if err != nil {
			return err
		}
	}
}
