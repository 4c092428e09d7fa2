package daemon

import (
	"context"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/wake"
)

// straysQuiet without a retained message stands for the last, which MQTT does not mark.
const straysQuiet = 5 * time.Second

// strays finds the retained statuses that an earlier box with this id left
// behind. It searches once after each start.
type strays struct {
	gateway *gateway.Gateway
	topics  api.Topics
	due     bool
	found   chan struct{}
}

// search unsubscribes afterwards, or every status would come back over the uplink.
func (s *strays) search(ctx context.Context, session *link.Session) error {
	if !s.due {
		return nil
	}
	s.due = false // a broker that refuses by hanging up is not asked again
	filter := s.topics.DeviceStatus("+")
	// At QoS 1, Mosquitto drops retained messages past its queue's limit.
	if refused, err := session.TrySubscribe(ctx, 0, filter); err != nil || len(refused) > 0 {
		return err
	}
	s.due = true
	for {
		select {
		case <-s.found:
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(straysQuiet):
			s.due = false
			return session.Unsubscribe(ctx, filter)
		}
	}
}

// take says whether m is one of the search's, and then deals with it.
func (s *strays) take(m link.Incoming) bool {
	rest, isDevice := cutTopic(m.Topic, s.topics.Device(""))
	id, isStatus := strings.CutSuffix(rest, "/status")
	if !isDevice || !isStatus || m.QoS > 0 {
		return false
	}
	if m.Retained && len(m.Payload) > 0 && devices.CheckName(id) == nil {
		s.gateway.FoundStatus(devices.ID(id))
		wake.Raise(s.found)
	}
	return true
}
