package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/control"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

func (b *box) statusOf(id string) api.DeviceStatus {
	b.t.Helper()
	return decode[control.Status](b.t, b.cli("status", id, "--json")).Devices[0]
}

// answerCommands makes a native device confirm each command at once.
func answerCommands(t *testing.T, brokerURL, id string) {
	topic := prefix + "/devices/" + id
	mqtttest.Connect(t, brokerURL).Answer(topic+"/command", func(m mqtttest.Received) (string, string) { return topic + "/state", m.Payload })
}

func TestQueuedRequestsUndoNothingDoneSince(t *testing.T) {
	t.Parallel()
	local, cloud := mqtttest.StartMosquitto(t).URL, mqtttest.StartMosquitto(t).URL
	alone := fmt.Sprintf("[local]\nurl = %q\n", local)
	linked := alone + fmt.Sprintf("[cloud]\nurl = %q\n", cloud)
	b := newBox(t, local, linked)
	answerCommands(t, local, "repair")
	b.start()
	back := connectBackEnd(t, cloud)
	back.apply("schedule", `{"items":[`+alwaysOn("repair")+","+alwaysOn("closed")+`]}`)
	seen := back.ask("lock", `{"device":"repair","locked":true}`).Status.ETag

	// While the gateway is away from the cloud, requests wait there, and someone acts on site.
	b.stop()
	soon := time.Now().Add(time.Hour).Format(time.RFC3339)
	unlock, auto := `{"device":"repair","locked":false,"expires":"`+soon+`"`, `{"device":"closed","state":"auto"`
	queued := [][2]string{
		{"lock", unlock + `}`}, {"lock", unlock + `,"if_match":"` + string(seen) + `"}`},
		{"override", auto + `}`}, {"override", `{"device":"closed","state":"on","until":"` + soon + `"}`},
		{"override", `{"device":"closed","state":"off","until":"` + soon + `"}`}, {"delete", `{"device":"closed"}`},
	}
	for _, request := range queued {
		back.Publish(prefix+"/request/"+request[0], request[1])
	}
	b.configure(alone)
	b.start()
	connectBackEnd(t, local)
	b.cli("lock", "repair", "--note", "descaling")
	b.cli("off", "closed", "--for", "3d")
	b.stop()

	b.configure(linked)
	b.start()
	for _, request := range queued {
		if reply := decode[api.Reply](t, back.replies.Next().Payload); reply.OK || reply.Error.Code != api.CodeConflict || reply.Error.Field != "if_match" {
			t.Errorf("%s got %v", request, reply.Error)
		}
	}
	repair, closed := b.statusOf("repair"), b.statusOf("closed")
	if repair.Reason != devices.ReasonLock || closed.Wanted != devices.Off {
		t.Fatalf("got %+v and %+v", repair, closed)
	}

	// A sender that has seen what was done may end it.
	back.apply("lock", unlock+`,"if_match":"`+string(repair.ETag)+`"}`)
	back.apply("override", auto+`,"if_match":"`+string(closed.ETag)+`"}`)
	if b.statusOf("repair").Wanted != devices.On || b.statusOf("closed").Wanted != devices.On {
		t.Errorf("after requests with if_match:\n%s", b.cli("status"))
	}
}

func TestLockIsNotConfirmedByAnOldReportWhileTheBrokerIsDown(t *testing.T) {
	t.Parallel()
	broker := mqtttest.StartMosquitto(t)
	b := newBox(t, broker.URL, fmt.Sprintf("[local]\nurl = %q\n", broker.URL))
	answerCommands(t, broker.URL, "lobby")
	b.start()
	connectBackEnd(t, broker.URL).apply("schedule", alwaysOn("lobby"))
	b.cli("lock", "lobby")
	b.cli("lock", "lobby")
	broker.Stop()
	b.refuses("NOT confirmed", "lock", "lobby")
	if b.statusOf("lobby").Confirmed {
		t.Error("the status says confirmed")
	}
}

func TestLockIsNotConfirmedBySilence(t *testing.T) {
	t.Parallel()
	b := mosquittoBox(t)
	b.start()
	back := connectBackEnd(t, b.brokerURL)
	back.PublishRetained("hall/status", "online")
	back.PublishRetained("hall/switch/relay/state", "OFF")
	back.apply("device", `{"device":"hall","profile":"esphome","topic":"hall/switch/relay"}`)
	back.apply("schedule", `{"device":"hall","windows":[]}`)
	b.stop() // after a start, its retained state is replayed only once
	back.PublishRetained(prefix+"/devices/hall/status", "")
	statuses := back.Subscribe(prefix + "/devices/hall/status")
	b.start()
	statuses.Until(saying(`"confirmed":true`))
	time.Sleep(time.Second) // reports are timed to the second
	b.refuses("cannot be asked", "lock", "hall")
}

func TestRestoreKeepsALockAndSwitchesOffWhatWasAddedSince(t *testing.T) {
	withEachBroker(t, func(t *testing.T, b *box) {
		b.start()
		back, added := connectBackEnd(t, b.brokerURL), connectDispenser(t, b.brokerURL, "added")
		back.apply("schedule", alwaysOn("lobby"))
		b.cli("backup", "site.db")
		back.apply("lock", `{"device":"lobby","locked":true}`)
		back.apply("schedule", alwaysOn("added"))
		added.await(devices.On)
		b.stop()

		said := strings.Join(strings.Fields(b.cli("restore", "site.db")), " ")
		if !strings.HasSuffix(said, "locks carried over lobby will be sent off added") {
			t.Errorf("restore said: %s", said)
		}
		b.start()
		connectDispenser(t, b.brokerURL, "added").await(devices.Off)
		if lobby := b.statusOf("lobby"); lobby.Reason != devices.ReasonLock {
			t.Errorf("got %+v", lobby)
		}
	})
}
