package e2e

import (
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

// opensAt is a schedule with no request_id.
func opensAt(on string) string {
	return `{"device":"lobby","windows":[{"days":"daily","on":"` + on + `","off":"18:00"}]}`
}

// wantOpensAt looks once every request so far has been answered.
func wantOpensAt(b *box, back *backEnd, on string) {
	b.t.Helper()
	back.Publish(prefix+"/request/schedule", `{"request_id":"last","device":"other","windows":[]}`)
	back.replies.Until(saying(`"last"`))
	if got := b.cli("get", "lobby"); !strings.Contains(got, `"`+on+`"`) {
		b.t.Errorf("got %s, want it to open at %s", got, on)
	}
}

func isAck(p packets.ControlPacket) bool {
	_, ok := p.(*packets.PubackPacket)
	return ok
}

// impatientNATS is the embedded broker's server, with a shorter wait before it redelivers.
func impatientNATS(t *testing.T) (address string) {
	address = mqtttest.FreeAddr(t)
	host, port, _ := net.SplitHostPort(address)
	number, _ := strconv.Atoi(port)
	nats, err := server.NewServer(&server.Options{
		ServerName: "cloud", DontListen: true, NoSigs: true, JetStream: true, StoreDir: t.TempDir(),
		MQTT: server.MQTTOpts{Host: host, Port: number, AckWait: time.Second},
	})
	if err != nil {
		t.Fatal(err)
	}
	nats.Start()
	t.Cleanup(nats.WaitForShutdown)
	t.Cleanup(nats.Shutdown)
	if !nats.ReadyForConnections(patience) {
		t.Fatal("nats-server did not start")
	}
	return address
}

func TestRedeliveryBehindANewerRequestDoesNothing(t *testing.T) {
	t.Parallel()
	cloud := impatientNATS(t)
	var first uint16
	var newerIsThrough bool
	redelivered := make(chan struct{}, 1)
	b := cloudBox(t, "url = %q", mqtttest.StartFilter(t, cloud, func(p packets.ControlPacket, fromBroker bool) mqtttest.Verdict {
		request, isPublish := p.(*packets.PublishPacket)
		switch {
		case !fromBroker && isAck(p) && p.Details().MessageID == first:
			return mqtttest.Drop
		case !fromBroker || !isPublish:
		case string(request.Payload) != opensAt("07:00"):
			newerIsThrough = true
		case first == 0:
			first = request.MessageID
		case newerIsThrough && len(redelivered) == 0:
			redelivered <- struct{}{}
		}
		return mqtttest.Pass
	}))
	back := subscribeBackEnd(t, "mqtt://"+cloud) // first, since nats-server can miss a retained message that it is storing
	b.start()
	back.statuses.Until(saying(`"online":true`))
	back.apply("schedule", opensAt("07:00"))
	back.apply("schedule", opensAt("08:00"))
	select {
	case <-redelivered:
	case <-time.After(patience):
		t.Fatal("the request was not redelivered")
	}
	wantOpensAt(b, back, "08:00")
}

// lossyLine loses the gateway's acknowledgements until it is cut, which the next request does.
type lossyLine struct{ cutting, mended atomic.Bool }

func (l *lossyLine) filter(p packets.ControlPacket, fromBroker bool) mqtttest.Verdict {
	_, isPublish := p.(*packets.PublishPacket)
	switch {
	case l.mended.Load():
	case !fromBroker && isAck(p):
		return mqtttest.Drop
	case fromBroker && isPublish && l.cutting.Load():
		l.mended.Store(true)
		return mqtttest.HangUp
	}
	return mqtttest.Pass
}

func lossyCloudBox(t *testing.T) (*box, *backEnd, *lossyLine) {
	t.Parallel()
	cloud, line := mqtttest.StartMosquitto(t), new(lossyLine)
	b := cloudBox(t, "url = %q", mqtttest.StartFilter(t, cloud.Addr, line.filter))
	b.start()
	return b, connectBackEnd(t, cloud.URL), line
}

func TestRedeliveryAfterAReconnectIsAnsweredAndDoesNothing(t *testing.T) {
	b, back, line := lossyCloudBox(t)
	back.apply("schedule", opensAt("07:00"))
	if reply := back.ask("lock", `{"device":"hall","locked":true}`); reply.OK {
		t.Fatal("locked a device that does not exist")
	}
	b.cli("set", b.write("lobby.json", opensAt("08:00")))
	b.cli("set", b.write("hall.json", alwaysOn("hall")))
	line.cutting.Store(true)
	if reply := back.ask("sync", "{}"); !reply.OK || reply.Outcome == nil || !reply.Duplicate {
		t.Errorf("the schedule was answered again with %+v", reply)
	}
	if reply := decode[api.Reply](t, back.replies.Next().Payload); reply.OK || reply.Error.Code != api.CodeNotFound {
		t.Errorf("the lock was answered again with %+v", reply)
	}
	wantOpensAt(b, back, "08:00")
}

func TestRedeliveryAfterACrashDoesNothing(t *testing.T) {
	b, back, line := lossyCloudBox(t)
	back.apply("schedule", opensAt("07:00"))
	b.cli("set", b.write("lobby.json", opensAt("08:00")))
	b.kill()
	line.mended.Store(true)
	b.start()
	if reply := decode[api.Reply](t, back.replies.Next().Payload); !reply.OK || !reply.Duplicate {
		t.Fatalf("the schedule was answered again with %+v", reply.Outcome)
	}
	wantOpensAt(b, back, "08:00")
	back.apply("schedule", opensAt("07:00"))
	wantOpensAt(b, back, "07:00")
}

func TestRequestThatWasSentTwiceAppliesTwice(t *testing.T) {
	b, back, line := lossyCloudBox(t)
	back.apply("schedule", opensAt("07:00"))
	back.apply("schedule", opensAt("08:00"))
	line.cutting.Store(true) // so it first arrives marked as a duplicate
	back.Publish(prefix+"/request/schedule", opensAt("07:00"))
	wantOpensAt(b, back, "07:00")
}

func TestLongSyncWithLargeRequestsBehindIt(t *testing.T) {
	syncThenLock(t, mqtttest.StartMosquitto(t), 16, strings.Repeat(" ", 900<<10)+opensAt("07:00"))
}

func TestLongSyncWithMoreRequestsBehindItThanCanBeTaken(t *testing.T) {
	syncThenLock(t, mqtttest.StartMosquitto(t, "max_inflight_messages 10000", "max_queued_messages 10000"), 3500, "")
}

// syncThenLock leaves a gateway a long sync, copies of a request, and a lock.
func syncThenLock(t *testing.T, broker *mqtttest.Mosquitto, copies int, request string) {
	t.Parallel()
	b := newBox(t, broker.URL, fmt.Sprintf("[local]\nurl = %q\n", broker.URL))
	b.start()
	back := connectBackEnd(t, b.brokerURL)
	// Each device has two revisions, and 17,000 fill more pages than may be unacknowledged.
	for _, change := range [][2]string{{"device", `"name":"n"`}, {"schedule", `"windows":[]`}} {
		items := make([]string, 8500)
		for i := range items {
			items[i] = fmt.Sprintf(`{"device":"d%d","revision":1,%s}`, i, change[1])
		}
		back.apply(change[0], `{"items":[`+strings.Join(items, ",")+`]}`)
	}
	b.stop()
	back.Publish(prefix+"/request/sync", "{}")
	for range copies {
		back.Publish(prefix+"/request/schedule", request)
	}
	back.Publish(prefix+"/request/lock", `{"device":"d1","locked":true}`)
	b.start()
	back.replies.Until(saying(`"page":68,"pages":68`))
	back.replies.Until(saying(`"verb":"lock","ok":true`))
}

// refusing is a broker's access rules: while on, they refuse the filters that end with suffix.
func refusing(on *atomic.Bool, suffix string) mqtttest.Filter {
	refused := map[uint16][]int{}
	return func(p packets.ControlPacket, _ bool) mqtttest.Verdict {
		switch p := p.(type) {
		case *packets.SubscribePacket:
			refused[p.MessageID] = nil
			for i, filter := range p.Topics {
				if on.Load() && strings.HasSuffix(filter, suffix) {
					p.Topics[i], refused[p.MessageID] = "nothing", append(refused[p.MessageID], i)
				}
			}
		case *packets.SubackPacket:
			for _, i := range refused[p.MessageID] {
				p.ReturnCodes[i] = 0x80
			}
		}
		return mqtttest.Pass
	}
}

func TestRefusedReportsRaiseAnAlertAndOffGoesOut(t *testing.T) {
	t.Parallel()
	local, cloud, refuse := mqtttest.StartMosquitto(t), mqtttest.StartMosquitto(t), new(atomic.Bool)
	refuse.Store(true)
	b := newBox(t, local.URL, fmt.Sprintf("[local]\nurl = %q\n[cloud]\nurl = %q\n", mqtttest.StartFilter(t, local.Addr, refusing(refuse, "/online")), cloud.URL))
	b.start()
	lobby, back := connectDispenser(t, local.URL, "lobby"), connectBackEnd(t, cloud.URL)
	back.apply("schedule", alwaysOn("lobby"))
	lobby.await(devices.On)
	awaitLinkAlert(b, "reports", "/online")
	back.apply("lock", `{"device":"lobby","locked":true}`)
	lobby.await(devices.Off)
	statuses := back.Subscribe(prefix + "/devices/lobby/status")
	statuses.Until(saying(`"reported":"off","confirmed":true`))

	refuse.Store(false)
	awaitLinkAlert(b, "reports", "")
	lobby.client.Publish(lobby.topic+"/online", "false")
	statuses.Until(saying(`"online":false`))
}

func TestCommandsGoOutOnABrokerThatRefusesByHangingUp(t *testing.T) {
	t.Parallel()
	local, cloud, allowed := mqtttest.StartMosquitto(t), mqtttest.StartMosquitto(t), new(atomic.Bool)
	strict := mqtttest.StartFilter(t, local.Addr, func(p packets.ControlPacket, _ bool) mqtttest.Verdict {
		if _, subscribes := p.(*packets.SubscribePacket); subscribes && !allowed.Load() {
			return mqtttest.HangUp
		}
		return mqtttest.Pass
	})
	b := newBox(t, local.URL, fmt.Sprintf("[local]\nurl = %q\n[cloud]\nurl = %q\n", strict, cloud.URL))
	b.start()
	linksWork(b, cloud.URL, "lobby")
	awaitLinkAlert(b, "reports", "/state")
	allowed.Store(true)
	awaitLinkAlert(b, "reports", "")
}

func TestRefusedRequestsRaiseAnAlertThatReachesTheCloud(t *testing.T) {
	t.Parallel()
	cloud, refuse := mqtttest.StartMosquitto(t), new(atomic.Bool)
	refuse.Store(true)
	events := mqtttest.Connect(t, cloud.URL).Subscribe(prefix + "/events")
	b := cloudBox(t, "url = %q", mqtttest.StartFilter(t, cloud.Addr, refusing(refuse, "/request/#")))
	b.start()
	events.Until(saying(`"subject":"requests"`))
	refuse.Store(false)
	awaitLinkAlert(b, "requests", "")
	linksWork(b, cloud.URL, "lobby")
}
