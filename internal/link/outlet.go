package link

import (
	"bytes"
	"context"
	"net"
	"sync"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"
)

const (
	// maxBuffered is how many bytes may wait for the socket before a publish does too.
	maxBuffered = 32 << 10
	// Publishes take the upper half of the packet ids, and paho counts up from 1.
	firstID = 1 << 15
)

// outlet is the sending half of a connection. Publishes go around paho, which
// spends a system call and several goroutine switches on each: here all that
// arrive during one write share the next.
type outlet struct {
	conn net.Conn
	lose func(error)
	wake chan struct{}

	writing sync.Mutex // held during a write to conn; taken before mu
	spare   *bytes.Buffer
	failure error // of a write; anything sent after it would overtake what it left

	mu       sync.Mutex
	buffer   *bytes.Buffer
	progress progress
	unacked  []time.Time   // when each publish from progress.acked on was sent; zero once it is acknowledged
	ackedAt  time.Time     // when progress.acked last rose
	changed  chan struct{} // closed at the next progress; nil while nobody waits
}

// progress counts publishes from the start of the connection.
type progress struct {
	queued, written uint64 // of either QoS
	sent, acked     uint64 // of QoS 1; acked leaves out any that came out of order
	buffered        int    // bytes
}

func newOutlet(conn net.Conn, lose func(error)) *outlet {
	return &outlet{conn: conn, lose: lose, wake: make(chan struct{}, 1), spare: new(bytes.Buffer), buffer: new(bytes.Buffer)}
}

func (o *outlet) publish(m Message) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	packet := packets.PublishPacket{
		FixedHeader: packets.FixedHeader{MessageType: packets.Publish, Qos: m.QoS, Retain: m.Retained},
		TopicName:   m.Topic, MessageID: firstID | uint16(o.progress.sent), Payload: m.Payload,
	}
	if err := packet.Write(o.buffer); err != nil {
		return err
	}
	if o.progress.queued++; m.QoS > 0 {
		o.progress.sent++
		o.unacked = append(o.unacked, time.Now())
	}
	select {
	case o.wake <- struct{}{}:
	default:
	}
	return nil
}

// run writes publishes until ctx ends.
func (o *outlet) run(ctx context.Context) {
	for {
		select {
		case <-o.wake:
			_, _ = o.Write(nil) // it reports a failure through lose
		case <-ctx.Done():
			return
		}
	}
}

// Write sends one of paho's packets, after every publish so far.
func (o *outlet) Write(packet []byte) (int, error) {
	o.writing.Lock()
	defer o.writing.Unlock()
	if o.failure != nil {
		return 0, o.failure
	}
	o.mu.Lock()
	out, queued := o.buffer, o.progress.queued
	o.buffer, o.spare = o.spare, out
	o.mu.Unlock()

	out.Write(packet)
	_ = o.conn.SetWriteDeadline(time.Now().Add(networkTimeout)) // if this fails, so does the write
	if _, o.failure = out.WriteTo(o.conn); o.failure != nil {
		o.lose(plainCause(o.failure))
		return 0, o.failure
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.progress.written = queued
	o.announce()
	return len(packet), nil
}

// acknowledge takes a PUBACK. One for no publish of ours is ignored.
func (o *outlet) acknowledge(id uint16) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if i := int((id - uint16(o.progress.acked)) % firstID); i < len(o.unacked) {
		o.unacked[i] = time.Time{}
	}
	for len(o.unacked) > 0 && o.unacked[0].IsZero() {
		o.unacked, o.ackedAt = o.unacked[1:], time.Now()
		o.progress.acked++
	}
	o.announce()
}

func (o *outlet) announce() {
	if o.changed != nil {
		close(o.changed)
		o.changed = nil
	}
}

// check gives nil if reached holds, and else a channel to wait on. oldest is
// when the first unacknowledged publish came to be the first; zero if there is none.
func (o *outlet) check(reached func(progress) bool) (changed <-chan struct{}, oldest time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.unacked) > 0 {
		if oldest = o.unacked[0]; o.ackedAt.After(oldest) {
			oldest = o.ackedAt
		}
	}
	if o.progress.buffered = o.buffer.Len(); reached(o.progress) {
		return nil, oldest
	}
	if o.changed == nil {
		o.changed = make(chan struct{})
	}
	return o.changed, oldest
}

func (o *outlet) soFar() progress {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.progress
}
