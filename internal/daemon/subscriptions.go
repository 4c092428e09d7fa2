package daemon

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/words"
)

// The subjects of the link alerts that the daemon raises.
const (
	reportsRefused  = "reports"
	requestsRefused = "requests"
	badCertificate  = "certificate"
	socketDown      = "socket"
)

// hangUpsToRefuse connections in a row that end on a subscription are taken as its refusal.
const hangUpsToRefuse = 2

// subscriptions keeps a link's refused filters under an alert, and asks for them again.
type subscriptions struct {
	gateway *gateway.Gateway
	subject string
	qos     byte

	mu      sync.Mutex
	refused []string
	hangUps int
}

// add fails only if the connection does. Some brokers refuse by hanging up, so
// after that has happened the filters wait for retry, and publishes go first.
func (s *subscriptions) add(ctx context.Context, session *link.Session, filters ...string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted := slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.refused, filters))))
	if s.hangUps >= hangUpsToRefuse {
		s.setRefused(wanted)
		return nil
	}
	return s.ask(ctx, session, wanted)
}

// retry runs until the connection ends. It also clears an alert that an earlier run left.
func (s *subscriptions) retry(ctx context.Context, session *link.Session) (err error) {
	for err == nil && waitToRetry(ctx) {
		s.mu.Lock()
		err = s.ask(ctx, session, s.refused)
		s.mu.Unlock()
	}
	return cmp.Or(err, ctx.Err())
}

func (s *subscriptions) ask(ctx context.Context, session *link.Session, filters []string) error {
	refused, err := session.TrySubscribe(ctx, s.qos, filters...)
	if err != nil {
		s.hangUps++
		return err
	}
	s.hangUps = 0
	s.setRefused(refused)
	return nil
}

func (s *subscriptions) setRefused(filters []string) {
	s.refused = filters
	var cause error
	if len(filters) > 0 {
		cause = words.Join("list.comma", filters)
	}
	s.gateway.Trouble(api.AlertLink, s.subject, cause)
}
