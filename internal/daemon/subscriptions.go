package daemon

import (
	"context"
	"slices"
	"sync"

	"github.com/tapwheel/tapwheel/gateway"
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

// subscriptions keeps one connection's refused filters under an alert, and asks for them again.
type subscriptions struct {
	gateway *gateway.Gateway
	session *link.Session
	subject string
	qos     byte

	mu      sync.Mutex
	refused []string
}

// add fails only if the connection does.
func (s *subscriptions) add(ctx context.Context, filters ...string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted := slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.refused, filters))))
	refused, err := s.session.TrySubscribe(ctx, s.qos, wanted...)
	if err != nil {
		return err
	}
	var cause error
	if s.refused = refused; len(refused) > 0 {
		cause = words.Join("list.comma", refused)
	}
	s.gateway.Trouble(gateway.AlertLink, s.subject, cause)
	return nil
}

// retry runs until the connection ends. It also clears an alert that an earlier run left.
func (s *subscriptions) retry(ctx context.Context) error {
	for waitToRetry(ctx) {
		if err := s.add(ctx); err != nil {
			return err
		}
	}
	return ctx.Err()
}
