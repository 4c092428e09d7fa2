// Package link keeps one MQTT 3.1.1 connection alive.
//
// Nothing is carried from one connection to the next: each has a new client
// and a new Conversation, so an old command can never be replayed after a
// newer one.
package link

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/tapwheel/tapwheel/internal/wake"
	"github.com/tapwheel/tapwheel/words"
)

const (
	firstBackoff      = 100 * time.Millisecond
	defaultMaxBackoff = 30 * time.Second
	// A connection that lasted this long ends a run of failures.
	steadyAfter = 10 * time.Second
)

// Message is an MQTT message.
type Message struct {
	Topic    string
	Payload  []byte
	QoS      byte
	Retained bool
}

// Incoming is a message from the broker. A packet longer than MaxPacket
// arrives with its payload cut short.
type Incoming struct {
	Message
	// PacketID is 0 at QoS 0. Duplicate says that the broker has sent this
	// message before, though that need not have arrived.
	PacketID  uint16
	Duplicate bool
	// Ack acknowledges the message; nothing else does. It may be called from
	// any goroutine, and does nothing once the connection has ended.
	Ack func()
}

// Credentials are what each end of a connection proves itself with.
type Credentials struct {
	Username, Password string
	// Authorities may vouch for the broker; nil means the system's.
	Authorities *x509.CertPool
	// Certificate is the client's, or nil.
	Certificate *tls.Certificate
	ALPN        []string
}

// Options says where and how to connect.
type Options struct {
	// Name tells links apart in the log.
	Name string
	// URLs are tried in order. The back-off comes only after the last, and a
	// lasting connection that is lost starts the list again.
	URLs     []string
	ClientID string
	// Credentials, if set, is called for each attempt, so that a renewed
	// password or certificate needs no restart.
	Credentials func() (Credentials, error)
	// KeepAlive is the silence after which the broker is pinged, in whole
	// seconds; 0 means 20 s. The answer may take as long again, up to 10 s.
	KeepAlive time.Duration
	// PublishRate is the most publishes a second; 0 means no limit.
	PublishRate int
	// Window is the most unacknowledged publishes that WaitRoom allows; 0 means 64.
	Window uint64
	// Persistent asks the broker to keep subscriptions and unacknowledged
	// messages while the link is down.
	Persistent bool
	// OnlyQoS0 says that every subscription is at QoS 0, which can be read faster.
	OnlyQoS0 bool
	// LongTopics, unless empty, ends the topics whose packets are kept up to MaxLongPacket.
	LongTopics string
	// NoSpaces is for a broker that hangs up on a topic with a space, as nats-server does.
	NoSpaces bool
	// Will is published by the broker whenever the connection ends, except
	// when Run's context has ended and every publish was acknowledged.
	Will *Message
	// MaxBackoff is the longest pause between attempts; 0 means 30 s.
	MaxBackoff time.Duration
	// MinPause follows every attempt, at any URL, before any back-off.
	MinPause time.Duration
	// Log may be nil.
	Log *slog.Logger
	// OnDown, if set, hears of each failed attempt or lost connection, after
	// its Conversation has ended.
	OnDown func(error)
}

// Conversation is what is said over one connection.
type Conversation interface {
	// Receive gets messages one at a time, in order, perhaps before Serve is
	// called. It may block for back-pressure until ctx ends.
	Receive(ctx context.Context, m Incoming)
	// Serve runs once connected, and returning drops the connection. Its ctx
	// ends when the connection is lost or Run's context ends. In the second
	// case the session stays usable until Serve returns, for a last publish.
	Serve(ctx context.Context, s *Session) error
}

// Run connects, and reconnects with a jittered back-off, until ctx ends. It
// calls start once for each attempt, and only after every call into the
// previous Conversation has returned.
func Run(ctx context.Context, o Options, start func() Conversation) {
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	log := journal{log: o.Log.With("link", o.Name), lastFailure: map[URL]string{}}
	pause := backoff{limit: cmp.Or(o.MaxBackoff, defaultMaxBackoff)}
	if len(o.URLs) == 0 {
		o.URLs = []string{""} // fails as any other bad URL does
	}
	for next := 0; ctx.Err() == nil; {
		var connected time.Time
		broker, err := ParseURL(o.URLs[next])
		if err == nil {
			err = converse(ctx, o, broker, start(), func() {
				connected = time.Now()
				log.up(broker)
			})
		}
		if ctx.Err() != nil {
			return
		}
		next = (next + 1) % len(o.URLs)
		if !connected.IsZero() && time.Since(connected) >= steadyAfter {
			next = 0
			pause.reset()
			clear(log.lastFailure)
		}
		err = cmp.Or[error](err, words.Say("link.afresh"))
		log.down(broker, err)
		if len(o.URLs) > 1 {
			err = words.Say("link.at", broker, err)
		}
		if o.OnDown != nil {
			o.OnDown(err)
		}
		wait := o.MinPause
		if next == 0 {
			wait += pause.next()
		}
		_ = wake.Sleep(ctx, wait, nil)
	}
}

// backoff doubles up to its limit. Each pause is drawn from the upper half of
// the step, so that a fleet does not return to its broker all at once.
type backoff struct{ step, limit time.Duration }

func (b *backoff) next() time.Duration {
	b.step = min(max(2*b.step, firstBackoff), b.limit)
	return b.step - rand.N(b.step/2+1)
}

func (b *backoff) reset() { b.step = 0 }
