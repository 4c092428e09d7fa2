package link

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"
)

func packet(kind byte, body []byte) []byte {
	return append(binary.AppendUvarint([]byte{kind << 4}, uint64(len(body))), body...)
}

// FuzzWire reads a PUBLISH of any length and then any bytes. The first must
// come through cut to size, the next packet whole, and none may be too long.
func FuzzWire(f *testing.F) {
	f.Add(uint32(0), []byte("HTTP/1.1 400 Bad Request"))
	f.Add(uint32(MaxPacket), []byte{0x30, 0xff, 0xff, 0xff, 0xff, 0x7f})
	f.Add(uint32(MaxPacket+1), []byte{0x20, 0xff, 0xff, 0xff, 0x7f})
	f.Add(uint32(MaxPacket+3*dropStep), []byte{})
	f.Fuzz(func(t *testing.T, length uint32, rest []byte) {
		body := bytes.Repeat([]byte{'x'}, int(length%(2*MaxPacket)))
		ack := packet(packets.Unsuback, []byte{0, 7})
		var lost error
		w := &wire{
			in:   bufio.NewReader(bytes.NewReader(slices.Concat(packet(packets.Publish, body), ack, rest))),
			out:  newSender(nil, nil),
			lose: func(err error) { lost = err },
		}
		got, _ := io.ReadAll(w)
		got, whole := bytes.CutPrefix(got, packet(packets.Publish, body[:min(len(body), MaxPacket)]))
		for bytes.HasPrefix(got, packet(packets.Pingresp, nil)) {
			got = got[2:]
		}
		if !whole || !bytes.HasPrefix(got, ack) || lost == nil {
			t.Fatalf("publish whole: %v; then %.8x; loss: %v", whole, got, lost)
		}
		for len(got) > 0 {
			size, n := binary.Uvarint(got[1:])
			if n <= 0 || size > MaxPacket {
				t.Fatalf("passed on the header %.6x", got)
			}
			got = got[min(len(got), 1+n+int(size)):]
		}
	})
}

func TestPaceKeepsEverySecondNearTheRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stopping := make(chan struct{})
		p, start, sent := newPace(80, stopping), time.Now(), 0
		for p.wait(t.Context(), t.Context()); time.Since(start) <= time.Second; p.wait(t.Context(), t.Context()) {
			sent++
		}
		if sent != 88 {
			t.Errorf("the busiest second had %d publishes, want 88", sent)
		}
		close(stopping)
		start = time.Now()
		p.wait(t.Context(), t.Context())
		if waited := time.Since(start); waited != 0 {
			t.Errorf("a last publish waited %s", waited)
		}
	})
}
