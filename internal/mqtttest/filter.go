package mqtttest

import (
	"net"
	"sync"
	"testing"

	"github.com/eclipse/paho.mqtt.golang/packets"
)

// Verdict is what a filter does with a packet.
type Verdict uint8

// The verdicts.
const (
	Pass Verdict = iota
	Drop
	// HangUp drops the packet and ends its connection.
	HangUp
)

// Filter judges a packet, and may edit it. Calls do not overlap.
type Filter func(p packets.ControlPacket, fromBroker bool) Verdict

// StartFilter forwards connections to a broker packet by packet, and gives its own URL.
func StartFilter(t testing.TB, brokerAddr string, filter Filter) string {
	t.Helper()
	var judging sync.Mutex
	carry := func(to, from net.Conn, fromBroker bool) {
		defer to.Close()
		defer from.Close()
		for {
			p, err := packets.ReadPacket(from)
			if err != nil {
				return
			}
			judging.Lock()
			verdict := filter(p, fromBroker)
			judging.Unlock()
			if verdict == HangUp || verdict == Pass && p.Write(to) != nil {
				return
			}
		}
	}
	return "mqtt://" + forward(t, brokerAddr, func(client, broker net.Conn) {
		go carry(client, broker, true)
		carry(broker, client, false)
	})
}

// forward gives an address whose every connection is joined to the broker by serve.
func forward(t testing.TB, brokerAddr string, serve func(client, broker net.Conn)) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	join := func(client net.Conn) {
		defer client.Close()
		if broker, err := net.Dial("tcp", brokerAddr); err == nil {
			defer broker.Close()
			serve(client, broker)
		}
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go join(client)
		}
	}()
	return listener.Addr().String()
}
