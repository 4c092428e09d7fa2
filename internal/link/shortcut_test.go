package link

import (
	"errors"
	"io"
	"net"
	"reflect"
	"slices"
	"testing"

	"github.com/eclipse/paho.mqtt.golang/packets"
)

func TestShortcutTakesQoS0AndLeavesPahoTheRest(t *testing.T) {
	live, retained, acknowledged := []byte("\x30\x05\x00\x01aon"), []byte("\x31\x03\x00\x01b"), []byte("\x32\x06\x00\x01c\x00\x07x")
	pong := packet(packets.Pingresp, nil)
	for _, malformed := range []string{"\x30\x01\x00", "\x30\x03\x00\x02a"} {
		ours, broker := net.Pipe()
		go func() {
			defer broker.Close()
			_, _ = broker.Write(slices.Concat(live, acknowledged, retained, pong, []byte(malformed)))
		}()
		var taken []Message
		left, err := io.ReadAll(newShortcut(newWire(ours, func(error) {}), func(m Message) { taken = append(taken, m) }))
		if !errors.Is(err, errNotMQTT) || !slices.Equal(left, slices.Concat(acknowledged, pong)) {
			t.Errorf("paho got %q and %v", left, err)
		}
		if want := []Message{{Topic: "a", Payload: []byte("on")}, {Topic: "b", Payload: []byte{}, Retained: true}}; !reflect.DeepEqual(taken, want) {
			t.Errorf("took %+v", taken)
		}
	}
}
