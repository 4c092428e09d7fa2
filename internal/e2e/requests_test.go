package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

func TestSyncListsRevisionsAndRepublishesStatuses(t *testing.T) {
	withEachBroker(t, func(t *testing.T, b *box) {
		b.start()
		cloud := connectBackEnd(t, b.brokerURL)
		statuses := cloud.Subscribe(prefix + "/devices/lobby/status")
		cloud.apply("schedule", `{"device":"lobby","revision":5,"enabled":false,"windows":[]}`)
		statuses.Next()

		reply := cloud.ask("sync", `{"request_id":"s"}`)
		want := api.StoredRevision{Verb: "schedule", Device: "lobby", Revision: 5}
		if reply.RequestID != "s" || reply.Pages != 1 || len(reply.Revisions) != 1 || reply.Revisions[0] != want {
			t.Errorf("got %+v", reply.Page)
		}
		if again := statuses.Next(); !strings.Contains(again.Payload, `"revision":5`) {
			t.Errorf("got %s", again.Payload)
		}
	})
}

// The backlog is several times what the gateway takes in at once.
func TestFloodOfRequestsIsAnsweredInOrder(t *testing.T) {
	t.Parallel()
	const requests = 3000
	url := mqtttest.StartMosquitto(t, "max_queued_messages 20000", "max_inflight_messages 1000").URL
	b := newBox(t, url, fmt.Sprintf("[local]\nurl = %q\n", url))
	b.start()
	cloud := connectBackEnd(t, url)
	b.stop()
	padding := strings.Repeat(" ", 4096)
	for n := range requests {
		cloud.Publish(prefix+"/request/schedule", fmt.Sprintf(`{"request_id":"%d","device":"lobby","revision":%[1]d,"windows":[]}%s`, n, padding))
	}
	b.start()
	for n := range requests {
		if reply := decode[api.Reply](t, cloud.replies.Next().Payload); !reply.OK || reply.RequestID != fmt.Sprint(n) {
			t.Fatalf("reply %d is %+v", n, reply)
		}
	}
}

func TestAlertReachesTheLogTheCommandLineAndBothTopics(t *testing.T) {
	t.Parallel()
	b := embeddedBox(t)
	b.start()
	cloud := connectBackEnd(t, b.brokerURL)
	events, lobby := cloud.Subscribe(prefix+"/events"), connectDispenser(t, b.brokerURL, "lobby")
	cloud.apply("schedule", alwaysOn("lobby"))
	lobby.commands.Next() // it follows the subscriptions
	cloud.PublishRetained(prefix+"/devices/lobby/online", "false")

	raised := decode[api.Event](t, events.Next().Payload)
	if raised.Event != api.EventRaised || raised.Kind != api.AlertOffline || raised.Device != "lobby" {
		t.Fatalf("got %+v", raised)
	}
	cloud.statuses.Until(saying(raised.Remedy))
	b.awaitOutput(raised.Remedy)
	if status := b.cli("status"); !strings.Contains(status, raised.Remedy) {
		t.Errorf("status printed:\n%s", status)
	}
	cloud.PublishRetained(prefix+"/devices/lobby/online", "true")
	events.Until(saying(`"cleared"`))
}
