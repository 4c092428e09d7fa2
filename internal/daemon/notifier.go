package daemon

import (
	"context"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tapwheel/tapwheel/internal/config"
	"github.com/tapwheel/tapwheel/internal/notify"
	"github.com/tapwheel/tapwheel/internal/wake"
)

// stalledAfter is when a timer loop that turns every second counts as stuck.
const stalledAfter = 10 * time.Second

// notifier runs the notifications and the heartbeat of the current configuration.
type notifier struct {
	*daemon
	turned atomic.Pointer[time.Time] // when the timer loop last did
}

// alive is called by the loop that fires timers.
func (n *notifier) alive() { n.turned.Store(new(time.Now())) }

func (n *notifier) run(ctx context.Context) {
	for ctx.Err() == nil {
		cfg := n.current.Load()
		running, stop := context.WithCancel(ctx)
		var tasks sync.WaitGroup
		for _, d := range cfg.Destinations {
			tasks.Go(func() { d.Deliver(running, cfg.ID, n.gateway.Notices()) })
		}
		tasks.Go(func() { n.beat(running, cfg.Heartbeat) })
		n.awaitChange(ctx, cfg)
		stop()
		tasks.Wait()
	}
}

// awaitChange sits out other reloads, since a message that is cut off may be sent twice.
func (n *notifier) awaitChange(ctx context.Context, was *config.Config) {
	for wake.Await(ctx, n.reloaded) {
		if now := n.current.Load(); now.Heartbeat != was.Heartbeat || !reflect.DeepEqual(now.Destinations, was.Destinations) {
			return
		}
	}
}

func (n *notifier) beat(ctx context.Context, address notify.Secret) {
	trouble := func(cause error) { n.trouble("heartbeat", cause) }
	if address == "" {
		trouble(nil)
		return
	}
	notify.Beat(ctx, address, n.switchingWorks, trouble)
}

func (n *notifier) switchingWorks() bool {
	stats, turned := n.gateway.Stats(), n.turned.Load()
	return stats.DeviceLinkUp && stats.ClockTrusted && n.links.health() == nil && turned != nil && time.Since(*turned) < stalledAfter
}
