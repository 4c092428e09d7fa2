package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/gateway/clock"
)

const (
	// burstSize is how many waiting commands make a burst. Statuses and history
	// keep out of its way, and for burstWake after, while the broker delivers it.
	burstSize = 128
	burstWake = 250 * time.Millisecond

	// A broker silently drops what overflows a subscriber's queue, 1,000 messages
	// in Mosquitto, so to repeat a burst at once would lose it again. At most
	// retryWindow retries go before confirmations, or retryRest, make room.
	retryWindow = 512
	retryRest   = 250 * time.Millisecond
)

// sender holds the units whose commands are due.
type sender struct {
	first, retries unitQueue
	query          *Message // follows the last command
	burstEnd       clock.Instant
	outstanding    int // retries, until reopenAt
	reopenAt       clock.Instant
}

func newSender() sender {
	return sender{first: unitQueue{mark: inCommands}, retries: unitQueue{mark: inRetries}}
}

func (s *sender) push(u *unit) {
	if u.relay.Attempts() > 0 {
		s.retries.push(u)
	} else {
		s.first.push(u)
	}
}

func (s *sender) mayRetry(now clock.Instant) bool {
	return s.outstanding < retryWindow || now >= s.reopenAt
}

func (s *sender) hasDue(now clock.Instant) bool {
	return s.query != nil || !s.first.empty() || (!s.retries.empty() && s.mayRetry(now))
}

// next gives a unit that may have a command to send: first attempts before retries.
func (s *sender) next(now clock.Instant) *unit {
	if len(s.first.units) >= burstSize {
		s.burstEnd = now + burstWake
	}
	if u := s.first.pop(); u != nil || !s.mayRetry(now) {
		return u
	}
	return s.retries.pop()
}

func (s *sender) retried(now clock.Instant) {
	if now >= s.reopenAt {
		s.outstanding = 0
	}
	s.outstanding, s.reopenAt = s.outstanding+1, now+retryRest
}
