package daemon

import (
	"context"
	"errors"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/internal/link"
)

// reportQoS is that of the subscriptions to devices. In a clean session QoS 1
// would add no safety, and Mosquitto drops a QoS 1 burst beyond its queue.
const reportQoS = 0

// longList is the size from which a bridge's list is trimmed, so that commands do not wait while it is read.
const longList = 64 << 10

// commandWindow is wide, since the local broker has no quotas.
const commandWindow = 1024

func (d *daemon) runDeviceLink(ctx context.Context, scout *scout) {
	gate := &floodGate{pass: scout.receive, profiles: func() devices.Profiles { return d.current.Load().Profiles }}
	defer gate.release()
	options := d.links.devices
	options.Log, options.Window, options.OnlyQoS0, options.NoSpaces = d.Log, commandWindow, true, d.links.embedded != nil
	options.LongTopics = devices.BridgeList
	options.OnDown = func(cause error) {
		gate.release()
		d.gateway.DeviceLinkDown(cause)
	}
	reports := &subscriptions{gateway: d.gateway, subject: reportsRefused, qos: reportQoS}
	link.Run(ctx, options, func() link.Conversation {
		scout.connected()
		return deviceTalk{d, gate, reports, scout}
	})
}

// deviceTalk carries commands out and reports in.
type deviceTalk struct {
	*daemon
	gate    *floodGate
	reports *subscriptions
	scout   *scout
}

func (t deviceTalk) Receive(_ context.Context, m link.Incoming) {
	if len(m.Payload) > longList && strings.HasSuffix(m.Topic, devices.BridgeList) {
		m.Payload = devices.TrimBridgeList(m.Payload)
	}
	t.gate.receive(gateway.Message{Topic: m.Topic, Payload: m.Payload, Retained: m.Retained})
	m.Ack()
}

func (t deviceTalk) Serve(ctx context.Context, s *link.Session) error {
	t.gateway.DeviceLinkUp()
	tasks, talking := errgroup.WithContext(ctx)
	tasks.Go(func() error { return t.reports.retry(talking, s) })
	tasks.Go(func() error { return t.command(talking, s) })
	tasks.Go(func() error { return t.scout.serve(talking, s) })
	return tasks.Wait()
}

func (t deviceTalk) command(ctx context.Context, s *link.Session) error {
	for {
		// Room comes first, so that a command is built only when it can go.
		if err := s.WaitRoom(ctx); err != nil {
			return err
		}
		out, err := t.gateway.NextCommand(ctx)
		switch {
		case err != nil:
		case out.Subscribe != nil:
			err = t.reports.add(ctx, s, out.Subscribe...)
		default:
			err = s.Publish(ctx, link.Message{Topic: out.Topic, Payload: out.Payload, QoS: t.Config.Local.QoS})
		}
		if errors.Is(err, link.ErrInvalid) {
			t.Log.Warn("a command cannot be sent", "error", err) // its device will be unconfirmed
		} else if err != nil {
			return err
		}
	}
}
