package link

import (
	"bytes"
	"context"
	"net"
	"sync"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"github.com/tapwheel/tapwheel/internal/wake"
)

const (
	// maxBuffered is how many bytes may wait for the socket before a publish does too.
	maxBuffered = 32 << 10
	// Publishes take the upper half of the packet ids, and paho counts up from 1.
	firstID = 1 << 15
)

// sender is the sending half of a connection. Publishes go around paho, which
// spends a system call and several goroutine switches on each: here all that
// arrive during one write share the next.
type sender struct {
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

func newSender(conn net.Conn, lose func(error)) *sender {
	return &sender{conn: conn, lose: lose, wake: make(chan struct{}, 1), spare: new(bytes.Buffer), buffer: new(bytes.Buffer)}
}

func (s *sender) publish(m Message) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	packet := packets.PublishPacket{
		FixedHeader: packets.FixedHeader{MessageType: packets.Publish, Qos: m.QoS, Retain: m.Retained},
		TopicName:   m.Topic, MessageID: firstID | uint16(s.progress.sent), Payload: m.Payload,
	}
	if err := packet.Write(s.buffer); err != nil {
		return err
	}
	if s.progress.queued++; m.QoS > 0 {
		s.progress.sent++
		s.unacked = append(s.unacked, time.Now())
	}
	wake.Raise(s.wake)
	return nil
}

// run writes publishes until ctx ends.
func (s *sender) run(ctx context.Context) {
	for wake.Await(ctx, s.wake) {
		_, _ = s.Write(nil) // it reports a failure through lose
	}
}

// Write sends one of paho's packets, after every publish so far.
func (s *sender) Write(packet []byte) (int, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.failure != nil {
		return 0, s.failure
	}
	s.mu.Lock()
	out, queued := s.buffer, s.progress.queued
	s.buffer, s.spare = s.spare, out
	s.mu.Unlock()

	out.Write(packet)
	_ = s.conn.SetWriteDeadline(time.Now().Add(networkTimeout)) // if this fails, so does the write
	if _, s.failure = out.WriteTo(s.conn); s.failure != nil {
		s.lose(plainCause(s.failure))
		return 0, s.failure
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.progress.written = queued
	s.announce()
	return len(packet), nil
}

// acknowledge takes a PUBACK. One for no publish of ours is ignored.
func (s *sender) acknowledge(id uint16) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := int((id - uint16(s.progress.acked)) % firstID); i < len(s.unacked) {
		s.unacked[i] = time.Time{}
	}
	for len(s.unacked) > 0 && s.unacked[0].IsZero() {
		s.unacked, s.ackedAt = s.unacked[1:], time.Now()
		s.progress.acked++
	}
	s.announce()
}

func (s *sender) announce() {
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

// check gives nil if reached holds, and else a channel to wait on. oldest is
// when the first unacknowledged publish came to be the first; zero if there is none.
func (s *sender) check(reached func(progress) bool) (changed <-chan struct{}, oldest time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.unacked) > 0 {
		if oldest = s.unacked[0]; s.ackedAt.After(oldest) {
			oldest = s.ackedAt
		}
	}
	if s.progress.buffered = s.buffer.Len(); reached(s.progress) {
		return nil, oldest
	}
	if s.changed == nil {
		s.changed = make(chan struct{})
	}
	return s.changed, oldest
}

func (s *sender) soFar() progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.progress
}
