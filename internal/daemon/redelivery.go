package daemon

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/link"
)

// maxDeliveries is more than any broker leaves unacknowledged by default.
const maxDeliveries = 2 * maxUnanswered

// delivery is a request as the broker sent it.
type delivery struct {
	packet  uint16
	content [sha256.Size]byte
	// connection is the last that brought it, and origin the one that brought
	// it unmarked; zero if it first came marked as a duplicate.
	connection, origin int

	decided chan struct{} // closed once repeat is set
	repeat  api.Reply     // the answer to a redelivery
	ackedAt time.Time     // zero until then
}

// deliveries tells a broker's second delivery of a request from a sender's
// second request, which may have the same bytes. Both can bear the duplicate
// mark, as the first delivery may have been lost, but a redelivery keeps its packet id.
type deliveries struct {
	// unnoticed is how long a connection can be dead before the link knows.
	unnoticed time.Duration

	recent     []*delivery // oldest first
	connection int
}

// arrival is how a message stands to the earlier ones.
type arrival uint8

const (
	firstDelivery arrival = iota
	// sameConnection has its answer on the way already.
	sameConnection
	// newConnection may have lost its answer.
	newConnection
)

// take gives the delivery that m is, or that it repeats.
func (ds *deliveries) take(m link.Incoming) (*delivery, arrival) {
	d := &delivery{packet: m.PacketID, connection: ds.connection, decided: make(chan struct{})}
	if m.QoS == 0 {
		return d, firstDelivery
	}
	hash := sha256.New()
	hash.Write([]byte(m.Topic + "\x00"))
	hash.Write(m.Payload)
	hash.Sum(d.content[:0])

	if !m.Duplicate {
		d.origin = ds.connection
	} else if earlier := ds.original(d); earlier != nil {
		if earlier.connection == ds.connection {
			return earlier, sameConnection
		}
		earlier.connection = ds.connection
		return earlier, newConnection
	}
	ds.recent = slices.DeleteFunc(ds.recent, func(old *delivery) bool { return old.packet == d.packet })
	ds.recent = append(ds.recent[max(0, len(ds.recent)+1-maxDeliveries):], d)
	return d, firstDelivery
}

// original also matches under another packet id, which nats-server gives a
// redelivery that crosses the acknowledgement. That is safe for a request that
// began on this connection: what an earlier one lost was sent before it.
func (ds *deliveries) original(again *delivery) *delivery {
	for _, d := range slices.Backward(ds.recent) {
		if d.content == again.content && (d.packet == again.packet || d.origin == ds.connection) {
			return d
		}
	}
	return nil
}

// nextConnection forgets the requests whose acknowledgements the last
// connection, which stood from up to down, must have carried. Their packet ids may come again.
func (ds *deliveries) nextConnection(up, down time.Time) {
	ds.connection++
	if alive := down.Add(-ds.unnoticed); up.Before(alive) {
		ds.recent = slices.DeleteFunc(ds.recent, func(d *delivery) bool { return !d.ackedAt.IsZero() && d.ackedAt.Before(alive) })
	}
}

// stored is what the gateway keeps with the change, to know a redelivery after a restart.
func (d *delivery) stored(again bool) (stored api.Delivery) {
	if d.packet != 0 {
		stored.Again = again
		copy(stored.Mark[:], append(binary.BigEndian.AppendUint16(nil, d.packet), d.content[:]...))
	}
	return stored
}

// decide keeps what a redelivery is told: that a change is a duplicate, or else the same again.
func (d *delivery) decide(reply api.Reply) {
	d.repeat = reply
	if reply.OK && reply.Verb != api.VerbSync {
		d.repeat = api.Reply{RequestID: reply.RequestID, Verb: reply.Verb, OK: true, Outcome: &api.Outcome{Duplicate: true}}
	}
	close(d.decided)
}
