package link

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"net"
	"sync/atomic"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"
)

// MaxPacket is the most bytes of one incoming packet that are kept: enough
// for the longest topic and a payload that is plainly over 1 MiB.
const MaxPacket = 1<<20 + 128<<10

// MaxLongPacket takes its place on the topics of [Options.LongTopics].
const MaxLongPacket = 16 << 20

// dropStep is how much of a packet's excess is dropped per sign of life.
const dropStep = 16 << 10

// pongEvery keeps a burst of PUBACKs from waking paho for each.
const pongEvery = 250 * time.Millisecond

// wire is the socket as paho sees it. It adds three things.
//
// It keeps PUBACKs for the sender, whose publishes paho knows nothing of.
//
// It reports a loss at once, where paho first waits for its message handler.
//
// It cuts a PUBLISH down to MaxPacket, so that it can be refused and
// acknowledged. Paho's own limit hangs up instead, and a persistent session
// would then be sent the same message for ever.
type wire struct {
	net.Conn
	lose func(error)
	out  *sender
	// long is [Options.LongTopics].
	long string

	in         *bufio.Reader
	header     []byte // of the current packet, yet to be read
	keep, skip int    // bytes of its body to pass on, then to drop
	pongedAt   time.Time
	droppedAt  atomic.Pointer[time.Time]
}

func newWire(conn net.Conn, lose func(error)) *wire {
	return &wire{Conn: conn, lose: lose, out: newSender(conn, lose), in: bufio.NewReaderSize(conn, 16<<10)}
}

func (w *wire) Read(p []byte) (n int, err error) {
	for len(w.header) == 0 && w.keep == 0 {
		if err := w.nextPacket(); err != nil {
			return 0, w.failed(err)
		}
	}
	if len(w.header) > 0 {
		n = copy(p, w.header)
		w.header = w.header[n:]
		return n, nil
	}
	n, err = w.in.Read(p[:min(len(p), w.keep)])
	w.keep -= n
	return n, w.failed(err)
}

func (w *wire) nextPacket() error {
	if w.skip > 0 {
		return w.dropSome()
	}
	kind, err := w.in.ReadByte()
	if err != nil {
		return err
	}
	length, err := binary.ReadUvarint(w.in)
	if err != nil {
		return err
	}
	const longestInMQTT = 1<<28 - 1
	if length > longestInMQTT || length > MaxPacket && kind>>4 != packets.Publish {
		return errNotMQTT
	}
	if kind>>4 == packets.Puback && length == 2 {
		return w.takePuback()
	}
	if w.keep = min(int(length), MaxPacket); length > MaxPacket && w.mayBeLong() {
		w.keep = min(int(length), MaxLongPacket)
	}
	w.skip = int(length) - w.keep
	w.header = binary.AppendUvarint([]byte{kind}, uint64(w.keep))
	return nil
}

// mayBeLong looks at the topic of the PUBLISH that is next. A failure shows when that is read.
func (w *wire) mayBeLong() bool {
	size, err := w.in.Peek(2)
	if err != nil || w.long == "" {
		return false
	}
	topic, err := w.in.Peek(2 + int(binary.BigEndian.Uint16(size)))
	return err == nil && bytes.HasSuffix(topic, []byte(w.long))
}

// takePuback also passes for the answer to a ping, which on a slow line waits
// behind every publish.
func (w *wire) takePuback() error {
	id, err := w.in.Peek(2)
	if err == nil {
		w.out.acknowledge(binary.BigEndian.Uint16(id))
		_, err = w.in.Discard(2)
	}
	if time.Since(w.pongedAt) >= pongEvery {
		w.pong()
	}
	return err
}

// dropSome passes progress off as the answer to a ping. On a slow line the
// real answer is minutes behind the excess, and hanging up would only fetch a
// retained message again.
func (w *wire) dropSome() error {
	n, err := w.in.Discard(min(w.skip, dropStep))
	if err != nil {
		return err
	}
	w.skip -= n
	w.droppedAt.Store(new(time.Now()))
	w.pong()
	return nil
}

func (w *wire) pong() { w.header, w.pongedAt = []byte{packets.Pingresp << 4, 0}, time.Now() }

// answerDue is when to give up on the answer to a packet. Time spent dropping
// an excess does not count.
func (w *wire) answerDue(sentAt time.Time) time.Time {
	if dropped := w.droppedAt.Load(); dropped != nil && dropped.After(sentAt) {
		return dropped.Add(ackTimeout)
	}
	return sentAt.Add(ackTimeout)
}

func (w *wire) Write(p []byte) (int, error) { return w.out.Write(p) }

// Close is how paho gives up when a ping goes unanswered.
func (w *wire) Close() error {
	w.lose(errNoPong)
	return w.Conn.Close()
}

func (w *wire) failed(err error) error {
	if err != nil {
		w.lose(plainCause(err))
	}
	return err
}
