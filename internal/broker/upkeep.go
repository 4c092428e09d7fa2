package broker

import (
	"context"
	"fmt"
	"net"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"github.com/tapwheel/tapwheel/internal/wake"
	"github.com/tapwheel/tapwheel/words"
)

const (
	upkeepEvery = 5 * time.Second
	// An absent client's session ends after sessionLife, or sooner beyond maxAbsent of them.
	sessionLife = 24 * time.Hour
	maxAbsent   = 1000
	// A stream is crowded, and then as good as full, at these shares of its limit.
	crowdedShare = 0.25
	fullShare    = 0.85
)

// Condition is what is wrong with the broker. Its zero value is health.
type Condition struct {
	// Failure says why the broker cannot serve clients.
	Failure error
	// Full says what it has to drop. It still serves clients.
	Full error
}

// Tend keeps the store from filling until ctx ends, and reports the broker's
// condition at once and then every few seconds.
func (b *Broker) Tend(ctx context.Context, report func(Condition)) {
	for ticks := time.Tick(upkeepEvery); ; {
		condition := b.upkeep(time.Now())
		b.condition.Store(&condition)
		report(condition)
		if !wake.Await(ctx, ticks) {
			return
		}
	}
}

// Health gives the Failure that Tend last found.
func (b *Broker) Health() error { return b.condition.Load().Failure }

func (b *Broker) upkeep(now time.Time) (c Condition) {
	if err := b.endAbsentSessions(now); err != nil {
		return Condition{Failure: err}
	}
	for _, s := range []struct {
		name streamName
		full words.Kind
	}{{queueStream, "broker.queue_full"}, {retainedStream, "broker.retained_full"}} {
		_, share, err := b.store.usage(s.name)
		if err != nil {
			return Condition{Failure: err}
		}
		if share >= fullShare {
			c.Full = words.Say(s.full)
		}
	}
	return c
}

// endAbsentSessions ends those that are too old or too many, and those that
// crowd the queue which the gateway's requests also pass through.
func (b *Broker) endAbsentSessions(now time.Time) error {
	queued, share, err := b.store.usage(queueStream)
	if err != nil {
		return err
	}
	away := b.sessions.absent(now)
	for i, s := range away {
		var cause string
		switch {
		case now.Sub(s.seen) > sessionLife:
			cause = "it has been away for a day"
		case len(away)-i > maxAbsent:
			cause = "too many are away"
		case share >= crowdedShare && b.store.waitingFor(s.consumers) > queued/10:
			cause = "too many messages wait for it"
		default:
			continue
		}
		b.log.Warn("ending the session of an absent client", "client_id", s.id, "login", s.login, "cause", cause)
		if err := b.endSession(s.id); err != nil {
			b.log.Warn("the session is left for the next round", "client_id", s.id, "error", err)
		}
	}
	return nil
}

// endSession connects with a clean session, which is MQTT's way to end one. Its
// client is then told that it has none, and subscribes again. The server's own
// expiry would leave that client with subscriptions that deliver nothing.
func (b *Broker) endSession(id clientID) error {
	conn, err := net.DialTimeout("tcp", b.ownAddress().String(), startTimeout)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(startTimeout)); err != nil {
		return err
	}
	connect := packets.ConnectPacket{
		FixedHeader: packets.FixedHeader{MessageType: packets.Connect}, ProtocolName: "MQTT", ProtocolVersion: 4,
		CleanSession: true, ClientIdentifier: string(id),
		UsernameFlag: true, Username: gatewayUser, PasswordFlag: true, Password: []byte(b.auth.gatewayPassword),
	}
	if err := connect.Write(conn); err != nil {
		return err
	}
	answer, err := packets.ReadPacket(conn)
	if ack, isAck := answer.(*packets.ConnackPacket); isAck && ack.ReturnCode != packets.Accepted {
		return fmt.Errorf("refused with code %d", ack.ReturnCode)
	}
	return err
}
