package daemon

import (
	"context"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/internal/broker"
)

// tendBroker looks after the embedded broker until ctx ends, and keeps its alerts true.
func (r *reloader) tendBroker(ctx context.Context) {
	report := func(c broker.Condition) {
		r.gateway.Trouble(gateway.AlertLink, "broker", c.Failure)
		r.gateway.Trouble(gateway.AlertLink, "broker_full", c.Full)
	}
	if r.links.embedded == nil {
		report(broker.Condition{}) // an earlier run may have used it
		return
	}
	r.links.embedded.Tend(ctx, report)
}
