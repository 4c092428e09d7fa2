package daemon

import (
	"context"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/broker"
)

// tendBroker looks after the embedded broker until ctx ends, and keeps its alerts true.
func (r *reloader) tendBroker(ctx context.Context) {
	report := func(c broker.Condition) {
		r.gateway.Trouble(api.AlertLink, "broker", c.Failure)
		r.gateway.Trouble(api.AlertLink, "broker_full", c.Full)
	}
	if r.links.embedded == nil {
		report(broker.Condition{}) // an earlier run may have used it
		return
	}
	r.links.embedded.Tend(ctx, report)
}

// admitRetiredProfiles tells the broker what only the gateway knows, which starts after it.
func (r *reloader) admitRetiredProfiles() error {
	r.reloading.Lock()
	defer r.reloading.Unlock()
	options, err := r.current.Load().EmbeddedBroker()
	if err != nil {
		return err
	}
	return r.reloadBroker(options)
}
