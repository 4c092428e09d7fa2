package fleet

import (
	"net"
	"strings"
	"testing"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"github.com/tapwheel/tapwheel/internal/link"
)

// oddBroker serves one client, and has a retained status for the gateway "a",
// which it gives only if gives says so. It reports the client's CONNECT.
func oddBroker(t *testing.T, gives func(nth int, filter string) bool) (string, <-chan *packets.ConnectPacket) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	connects := make(chan *packets.ConnectPacket, 1)
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		for nth := 1; err == nil; {
			var packet packets.ControlPacket
			switch packet, err = packets.ReadPacket(conn); p := packet.(type) {
			case *packets.ConnectPacket:
				connects <- p
				err = packets.NewControlPacket(packets.Connack).Write(conn)
			case *packets.SubscribePacket:
				granted := packets.NewControlPacket(packets.Suback).(*packets.SubackPacket)
				granted.MessageID, granted.ReturnCodes = p.MessageID, p.Qoss
				if err = granted.Write(conn); err == nil && gives(nth, p.Topics[0]) {
					status := packets.NewControlPacket(packets.Publish).(*packets.PublishPacket)
					status.TopicName, status.Payload, status.Retain = topicOf("a"), []byte(`{"online":true}`), true
					err = status.Write(conn)
				}
				nth++
			}
		}
	}()
	return "mqtt://" + listener.Addr().String(), connects
}

func TestBrokersThatHoldRetainedMessagesBack(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		gives func(int, string) bool
		ids   []string
	}{
		"from the first subscription": {func(nth int, _ string) bool { return nth > 1 }, nil},
		"from a wildcard":             {func(_ int, filter string) bool { return filter == topicOf("a") }, []string{"a"}},
	} {
		t.Run(name, func(t *testing.T) {
			url, connects := oddBroker(t, c.gives)
			gateways := link.Options{URLs: []string{url}, ClientID: "tapwheel-a", Persistent: true, Will: &link.Message{Topic: topicOf("a")}}
			got, err := Read(t.Context(), gateways, usual, c.ids)
			if err != nil || len(got) != 1 || got[0].Online == nil {
				t.Fatalf("got %+v and %v, want the status of a", got, err)
			}
			if c := <-connects; !c.CleanSession || c.WillFlag || strings.HasPrefix(c.ClientIdentifier, "tapwheel-") {
				t.Errorf("connected as a gateway does: %v", c)
			}
		})
	}
}
