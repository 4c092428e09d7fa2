package broker

import (
	"context"
	"fmt"
	"io/fs"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

// visit connects with a lasting session, subscribes, and leaves. It reports
// whether the broker still had the session.
func visit(t *testing.T, b *Broker, login mqtttest.Login, filter string) (resumed bool) {
	t.Helper()
	conn, err := net.Dial("tcp", b.address.String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	exchange := func(p packets.ControlPacket, want byte) packets.ControlPacket {
		_ = p.Write(conn) // the read fails too
		for {
			answer, err := packets.ReadPacket(conn)
			if err != nil {
				t.Fatal(err)
			}
			if strings.HasPrefix(answer.String(), packets.PacketNames[want]) {
				return answer
			}
		}
	}
	hello := packets.NewControlPacket(packets.Connect).(*packets.ConnectPacket)
	hello.ProtocolName, hello.ProtocolVersion, hello.ClientIdentifier = "MQTT", 4, login.ClientID
	hello.UsernameFlag, hello.Username, hello.PasswordFlag, hello.Password = true, login.Username, true, []byte(login.Password)
	resumed = exchange(hello, packets.Connack).(*packets.ConnackPacket).SessionPresent
	subscribe := packets.NewControlPacket(packets.Subscribe).(*packets.SubscribePacket)
	subscribe.MessageID, subscribe.Topics, subscribe.Qoss = 1, []string{filter}, []byte{1}
	exchange(subscribe, packets.Suback)
	conn.Close()
	eventually(t, "the visitor has left", func() bool { return hasLeft(b, login.ClientID) })
	return resumed
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came true that " + what)
		}
	}
}

func with(login mqtttest.Login, clientID string) mqtttest.Login {
	login.ClientID = clientID
	return login
}

func TestThousandsOfSubscriptions(t *testing.T) {
	b := start(t, options(nil))
	for i := range 21 {
		client := mqtttest.Connect(t, b.URL())
		for j := range 50 {
			client.Subscribe(fmt.Sprintf("plug/%d/%d", i, j))
		}
	}
}

func TestNoMessageReachesAFile(t *testing.T) {
	b := start(t, options(nil))
	visit(t, b, with(as("office"), "office"), "a")
	connectGateway(t, b).PublishRetained("a", "b")
	err := filepath.WalkDir(b.scratch.path(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			t.Errorf("it wrote %s", path)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func TestLargeMessagesAreDeliveredButNotRetained(t *testing.T) {
	b := start(t, options(nil))
	gateway, client := connectGateway(t, b), mqtttest.Connect(t, b.URL())
	gateway.PublishRetained(prefix+"/status", "online")
	live, large := gateway.Subscribe("large/0"), strings.Repeat("x", 1<<20)
	for i := range 70 {
		client.PublishRetained(fmt.Sprint("large/", i), large)
	}
	if live.Next().Payload != large {
		t.Error("the message was cut")
	}
	late := mqtttest.Connect(t, b.URL()).Subscribe("#")
	for _, want := range []string{"online", "end"} {
		if m := late.Next(); m.Payload != want {
			t.Fatalf("got %d bytes on %s, want %q", len(m.Payload), m.Topic, want)
		}
		client.Publish("end", "end") // no sooner, or it could overtake the retained messages
	}
}

func TestClientIDsBelongToALogin(t *testing.T) {
	b := start(t, options(map[string]Login{"a": {Device: "a"}, "b": {Device: "b"}, "office": {Role: RoleBackEnd}}))
	refused := func(name, clientID string) bool {
		_, err := mqtttest.TryConnect(t, b.URL(), with(as(name), clientID))
		return err != nil
	}
	plug := mqtttest.ConnectAs(t, b.URL(), with(as("a"), "plug"))
	if !refused("b", "plug") || !refused("office", "plug") {
		t.Error("another login took the id of a connected client")
	}
	plug.Publish("still/here", "")
	if refused("a", "plug") {
		t.Error("a client cannot replace its own dead connection")
	}

	visit(t, b, with(as("office"), "sync"), prefix+"/events")
	if !refused("b", "sync") || !visit(t, b, with(as("office"), "sync"), prefix+"/events") {
		t.Error("another login took the session of an absent back end")
	}

	visit(t, b, with(as("a"), "moved"), prefix+"/devices/a/command")
	if refused("b", "moved") {
		t.Error("a plug cannot move to another login")
	}

	if refused("b", "a") || refused("a", "a") || !refused("b", "a") {
		t.Error("a login does not have the last word on its own name")
	}
}

// hasLeft says that a client has gone, and that the broker has noted its session.
func hasLeft(b *Broker, id string) bool {
	return slices.ContainsFunc(b.sessions.absent(time.Now()), func(s session) bool { return s.id == clientID(id) && len(s.consumers) > 0 })
}

func TestAbsentBackEndCannotFillTheStore(t *testing.T) {
	b := start(t, options(nil))
	office, quiet := with(as("office"), "office"), with(as("office"), "quiet")
	visit(t, b, office, prefix+"/events")
	visit(t, b, quiet, prefix+"/reply")
	gateway := connectGateway(t, b)
	for range 70 {
		gateway.Publish(prefix+"/events", strings.Repeat("x", 1<<20))
	}
	gateway.Publish(prefix+"/reply", "kept")
	if _, share, err := b.store.usage(queueStream); err != nil || share < fullShare || share > 1 {
		t.Fatalf("the queue is at %.2f of its limit: %v", share, err)
	}
	requests := gateway.Subscribe(prefix + "/request/#")
	mqtttest.Connect(t, b.URL()).Publish(prefix+"/request/lock", "{}")
	requests.Next()

	eventually(t, "the broker is well", func() bool { return b.upkeep(time.Now()) == Condition{} })
	if visit(t, b, office, prefix+"/events") || !visit(t, b, quiet, prefix+"/reply") {
		t.Error("not just the session that filled the queue was ended")
	}
}

func TestSessionEndsAfterADayAway(t *testing.T) {
	b := start(t, options(nil))
	for away, kept := range map[time.Duration]bool{23 * time.Hour: true, 25 * time.Hour: false} {
		office := with(as("office"), fmt.Sprint(kept))
		visit(t, b, office, "a")
		b.upkeep(time.Now().Add(away))
		if visit(t, b, office, "a") != kept {
			t.Errorf("after %s, kept is not %v", away, kept)
		}
	}
}

func TestFullStoreIsReportedAndStillServes(t *testing.T) {
	b := start(t, options(nil))
	client := mqtttest.Connect(t, b.URL())
	for i := range 280 {
		client.PublishRetained(fmt.Sprint("junk/", i), strings.Repeat("x", 250<<10))
	}
	eventually(t, "it is full of retained messages, and has not failed", func() bool {
		c := b.upkeep(time.Now())
		return c.Failure == nil && strings.Contains(fmt.Sprint(c.Full), "retained")
	})
	connectGateway(t, b).PublishRetained(prefix+"/status", "online")
	eventually(t, "a newcomer gets the status", func() bool {
		in := mqtttest.Connect(t, b.URL()).Subscribe(prefix + "/status")
		client.Publish(prefix+"/status", "end")
		return in.Next().Payload == "online"
	})
	for i := range 280 {
		client.PublishRetained(fmt.Sprint("junk/", i), "")
	}
	eventually(t, "it is well once they are cleared", func() bool { return b.upkeep(time.Now()) == Condition{} })
}

func TestStoppedStoreIsAFailure(t *testing.T) {
	b := start(t, options(nil))
	if err := b.server.DisableJetStream(); err != nil {
		t.Fatal(err)
	}
	b.store.timeout = 10 * time.Millisecond
	ctx, stop := context.WithCancel(t.Context())
	b.Tend(ctx, func(c Condition) {
		if stop(); c.Failure == nil || b.Health() == nil {
			t.Errorf("got %+v, and health %v", c, b.Health())
		}
	})
}

// The race detector is what fails this, if a client is read as it greets the server.
func TestUpkeepBesideClientsThatConnect(t *testing.T) {
	b := start(t, options(map[string]Login{"plug": {}}))
	connecting, connected := context.WithCancel(t.Context())
	var tending sync.WaitGroup
	defer tending.Wait()
	defer connected()
	tending.Go(func() {
		for connecting.Err() == nil {
			b.sessions.absent(time.Now())
		}
	})
	for range 30 {
		mqtttest.ConnectAs(t, b.URL(), as("plug"))
	}
}
