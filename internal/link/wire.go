package link

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"net"

	"github.com/eclipse/paho.mqtt.golang/packets"
)

// MaxPacket is the most bytes of one incoming packet that are kept.
const MaxPacket = 8 << 20

// wire is the socket as paho sees it. It adds two things.
//
// It reports a loss at once, where paho first waits for its message handler.
//
// It cuts a PUBLISH down to MaxPacket, so that it can be refused and
// acknowledged. Paho's own limit hangs up instead, and a persistent session
// would then be sent the same message for ever.
type wire struct {
	net.Conn
	lose func(error)

	in         *bufio.Reader
	header     []byte // of the current packet, yet to be read
	keep, skip int    // bytes of its body to pass on, then to drop
}

func newWire(conn net.Conn, lose func(error)) *wire {
	return &wire{Conn: conn, lose: lose, in: bufio.NewReader(conn)}
}

func (w *wire) Read(p []byte) (n int, err error) {
	if len(w.header) == 0 && w.keep == 0 {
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
	if _, err := w.in.Discard(w.skip); err != nil {
		return err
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
		return errors.New("the answer is not MQTT")
	}
	w.keep = min(int(length), MaxPacket)
	w.skip = int(length) - w.keep
	w.header = binary.AppendUvarint([]byte{kind}, uint64(w.keep))
	return nil
}

func (w *wire) Write(p []byte) (int, error) {
	n, err := w.Conn.Write(p)
	return n, w.failed(err)
}

// Close is how paho gives up when a ping goes unanswered.
func (w *wire) Close() error {
	w.lose(errors.New("the broker stopped answering"))
	return w.Conn.Close()
}

func (w *wire) failed(err error) error {
	if err != nil {
		w.lose(plainCause(err))
	}
	return err
}

// plainCause leaves out port numbers, so that a failure reads the same each
// time it happens.
func plainCause(err error) error {
	if errors.Is(err, io.EOF) {
		return errors.New("the broker closed the connection")
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok && !dns.IsNotFound {
		return errors.New("the name server did not answer for " + dns.Name)
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Err
	}
	return err
}
