// Package wire is the least MQTT 3.1.1 client that the benchmarks need. It
// reads in bulk and writes once per read, so that it leaves the cores to the
// programs under test.
package wire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"time"
)

// The first bytes of packets.
const (
	connect   = 0x10
	connack   = 0x20
	publish   = 0x30
	puback    = 0x40
	subscribe = 0x82
	suback    = 0x90
)

// Message is valid only until its handler returns.
type Message struct {
	Topic, Payload []byte
	At             time.Time // when it was read from the socket
}

// Client is one connection with a clean session. It is safe for concurrent use.
type Client struct {
	conn    net.Conn
	handle  func(*Client, Message)
	granted chan error
	readAt  time.Time

	mu     sync.Mutex
	out    *bufio.Writer
	lastID uint16
}

// Dial connects and subscribes. What the handler publishes needs no Flush.
func Dial(address, id string, qos byte, filters []string, handle func(*Client, Message)) (*Client, error) {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return nil, err
	}
	c := &Client{conn: conn, handle: handle, granted: make(chan error, 3), out: bufio.NewWriterSize(conn, 32<<10)}
	go func() { c.granted <- c.receive() }()

	const level, cleanSession = 4, 2
	err = c.ask(connect, appendText(append(appendText(nil, "MQTT"), level, cleanSession, 0, 0), id))
	if err == nil {
		body := []byte{0, 1}
		for _, filter := range filters {
			body = append(appendText(body, filter), qos)
		}
		err = c.ask(subscribe, body)
	}
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("connecting %s: %w", id, err)
	}
	return c, nil
}

// Close hangs up.
func (c *Client) Close() { _ = c.conn.Close() }

// Publish queues a message. It is never sent again.
func (c *Client) Publish(topic string, qos byte, payload []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	head := appendText(make([]byte, 0, 128), topic)
	if qos > 0 {
		c.lastID = c.lastID%65535 + 1
		head = binary.BigEndian.AppendUint16(head, c.lastID)
	}
	c.write(publish|qos<<1, head, payload)
}

// Encode gives a function that sends, in one write, the messages that fill publishes now.
func (c *Client) Encode(fill func(*Client)) (send func() error) {
	var packets bytes.Buffer
	recorder := &Client{out: bufio.NewWriter(&packets)}
	fill(recorder)
	_ = recorder.Flush() // a buffer takes everything
	return func() error {
		_, err := packets.WriteTo(c.conn)
		return err
	}
}

// Flush sends what is queued, and reports any write that has failed.
func (c *Client) Flush() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.out.Flush()
}

func (c *Client) write(kind byte, head, payload []byte) {
	packet := binary.AppendUvarint(append(c.out.AvailableBuffer(), kind), uint64(len(head)+len(payload)))
	_, _ = c.out.Write(append(append(packet, head...), payload...)) // Flush reports the error
}

func (c *Client) queue(kind byte, body []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.write(kind, body, nil)
}

func (c *Client) ask(kind byte, body []byte) error {
	c.queue(kind, body)
	if err := c.Flush(); err != nil {
		return err
	}
	select {
	case err := <-c.granted:
		return err
	case <-time.After(time.Minute):
		return errors.New("the broker did not answer")
	}
}

// socket sends the acknowledgements and answers so far before it waits for more.
type socket struct{ *Client }

func (s socket) Read(p []byte) (int, error) {
	if err := s.Flush(); err != nil {
		return 0, err
	}
	n, err := s.conn.Read(p)
	s.readAt = time.Now()
	return n, err
}

func (c *Client) receive() error {
	in := bufio.NewReaderSize(socket{c}, 32<<10)
	var body []byte
	for {
		kind, err := in.ReadByte()
		if err != nil {
			return err
		}
		length, err := binary.ReadUvarint(in)
		if err != nil {
			return err
		}
		body = slices.Grow(body[:0], int(length))[:length]
		if _, err := io.ReadFull(in, body); err != nil {
			return err
		}
		switch kind & 0xf0 {
		case publish:
			end := 2 + int(binary.BigEndian.Uint16(body))
			m := Message{Topic: body[2:end], Payload: body[end:], At: c.readAt}
			if hasID := kind&6 != 0; hasID {
				c.queue(puback, m.Payload[:2])
				m.Payload = m.Payload[2:]
			}
			c.handle(c, m)
		case connack, suback:
			if kind == connack && body[1] != 0 || slices.Contains(body[2:], 0x80) {
				return errors.New("the broker refused")
			}
			c.granted <- nil
		}
	}
}

func appendText(to []byte, text string) []byte {
	return append(binary.BigEndian.AppendUint16(to, uint16(len(text))), text...)
}
