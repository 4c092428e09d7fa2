package link

import (
	"context"
	"errors"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"github.com/eclipse/paho.mqtt.golang/packets"
)

// pipeSession gives a session, and the broker's end of its connection.
func pipeSession(t *testing.T) (*Session, net.Conn) {
	ours, theirs := net.Pipe()
	alive, lose := context.WithCancelCause(t.Context())
	line := newWire(ours, lose)
	go line.out.run(alive)
	go func() { _, _ = io.Copy(io.Discard, line) }()
	t.Cleanup(func() { theirs.Close() })
	return &Session{alive: alive, wire: line, pace: newPace(0, nil), window: 2}, theirs
}

func TestFlushWaitsForEveryAcknowledgementInAnyOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, broker := pipeSession(t)
		s.wire.out.progress = progress{sent: 1<<16 - 1, acked: 1<<16 - 1} // the ids wrap around
		var ids []uint16
		for range 3 {
			if err := s.Publish(t.Context(), Message{Topic: "a", QoS: 1}); err != nil {
				t.Fatal(err)
			}
			sent, err := packets.ReadPacket(broker)
			if err != nil || sent.Details().MessageID < firstID {
				t.Fatalf("got %v and %v", sent, err)
			}
			ids = append(ids, sent.Details().MessageID)
		}
		flushed := make(chan error, 1)
		go func() { flushed <- s.Flush(t.Context()) }()
		for _, id := range []uint16{ids[2], ids[0], ids[0], ids[1]} {
			if synctest.Wait(); len(flushed) > 0 {
				t.Fatalf("flushed before %d was acknowledged", id)
			}
			_, _ = broker.Write(packet(packets.Puback, []byte{byte(id >> 8), byte(id)}))
		}
		if err := <-flushed; err != nil {
			t.Error(err)
		}
	})
}

func TestBrokerThatNeverAcknowledgesIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, broker := pipeSession(t)
		go func() { _, _ = io.Copy(io.Discard, broker) }()
		start, sent := time.Now(), 0
		for s.WaitRoom(t.Context()) == nil && s.Publish(t.Context(), Message{Topic: "a", QoS: 1}) == nil {
			sent++
		}
		if err := context.Cause(s.alive); sent != 2 || !errors.Is(err, errNoAck) || time.Since(start) != ackTimeout {
			t.Errorf("sent %d, then got %v after %s", sent, err, time.Since(start))
		}
	})
}

func TestNothingFollowsAWriteThatFailed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, broker := pipeSession(t)
		if err := s.Publish(t.Context(), Message{Topic: "reply", QoS: 1}); err != nil {
			t.Fatal(err)
		}
		<-s.alive.Done() // the broker reads nothing, until now
		go func() { _, _ = io.Copy(io.Discard, broker) }()
		if _, err := s.wire.Write(packet(packets.Puback, []byte{0, 1})); err == nil {
			t.Error("the request was acknowledged, though its reply never went")
		}
	})
}

func TestSlowLineThatKeepsAcknowledgingIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ours, broker := net.Pipe()
		backlog := make(chan packets.ControlPacket, 1000)
		go func() {
			defer close(backlog)
			for p, err := packets.ReadPacket(broker); err == nil; p, err = packets.ReadPacket(broker) {
				backlog <- p
			}
		}()
		go func() {
			for p := range backlog {
				switch id := p.Details().MessageID; p.(type) {
				case *packets.ConnectPacket:
					_, _ = broker.Write(packet(packets.Connack, []byte{0, 0}))
				case *packets.PingreqPacket:
					_, _ = broker.Write(packet(packets.Pingresp, nil))
				case *packets.PublishPacket:
					time.Sleep(time.Second) // on the line
					_, _ = broker.Write(packet(packets.Puback, []byte{byte(id >> 8), byte(id)}))
				}
			}
		}()
		alive, lose := context.WithCancelCause(t.Context())
		line := newWire(ours, lose)
		go line.out.run(alive)
		client := mqtt.NewClient(clientOptions(Options{}, Credentials{}, URL{}, line).AddBroker("mqtt://127.0.0.1"))
		if err := connect(t.Context(), alive, client, ours); err != nil {
			t.Fatal(err)
		}
		s, start := &Session{alive: alive, wire: line, pace: newPace(0, nil), window: defaultWindow}, time.Now()
		for range 100 {
			_ = s.WaitRoom(t.Context()) // Flush gives any error
			_ = s.Publish(t.Context(), Message{Topic: "page", QoS: 1})
		}
		if err := s.Flush(t.Context()); err != nil {
			t.Errorf("after %s: %v", time.Since(start), err)
		}
		client.Disconnect(0)
		time.Sleep(time.Hour) // the broker's end drains
	})
}
