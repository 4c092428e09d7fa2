package link

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"

	"github.com/eclipse/paho.mqtt.golang/packets"
)

// shortcut takes QoS 0 messages out of what paho reads. Paho hands each one
// through three goroutines, and so falls behind a broker that is flooded.
type shortcut struct {
	net.Conn // a wire, which bounds each packet
	in       *bufio.Reader
	take     func(Message)

	unread []byte // of a packet that is paho's
}

func newShortcut(line *wire, take func(Message)) *shortcut {
	return &shortcut{Conn: line, in: bufio.NewReader(line), take: take}
}

func (s *shortcut) Read(p []byte) (int, error) {
	for len(s.unread) == 0 {
		if err := s.nextPacket(); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (s *shortcut) nextPacket() error {
	kind, err := s.in.ReadByte()
	if err != nil {
		return err
	}
	length, err := binary.ReadUvarint(s.in)
	if err != nil {
		return err
	}
	body := make([]byte, length)
	if _, err := io.ReadFull(s.in, body); err != nil {
		return err
	}
	const retainFlag = 1
	if kind&^retainFlag != packets.Publish<<4 {
		s.unread = append(binary.AppendUvarint([]byte{kind}, length), body...)
		return nil
	}
	if len(body) < 2 {
		return errNotMQTT
	}
	topicEnd := 2 + int(binary.BigEndian.Uint16(body))
	if topicEnd > len(body) {
		return errNotMQTT
	}
	s.take(Message{Topic: string(body[2:topicEnd]), Payload: body[topicEnd:], Retained: kind&retainFlag != 0})
	return nil
}
