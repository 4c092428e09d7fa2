package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

func shortForm(on, off time.Time) string {
	return fmt.Sprintf(`{"Mac":9999,"week":"1111111","opentime":%q,"closetime":%q}`, on.UTC().Format(time.TimeOnly), off.UTC().Format(time.TimeOnly))
}

func TestScheduleSwitchesADispenserAndReplacesTheOldOne(t *testing.T) {
	withEachBroker(t, func(t *testing.T, b *box) {
		b.start()
		cloud, device := connectBackEnd(t, b.brokerURL), connectDispenser(t, b.brokerURL, "9999")
		// Each edge is followed by an hour of the same state, so no delay can make the gateway miss it.
		on := time.Now().Truncate(time.Second).Add(3 * time.Second)
		cloud.apply("schedule", shortForm(on, on.Add(time.Hour)))
		if at := device.await(devices.On).At; at.Before(on) {
			t.Errorf("on came at %v, before %v", at, on)
		}

		off := time.Now().Truncate(time.Second).Add(3 * time.Second)
		cloud.apply("schedule", shortForm(on, off))
		if at := device.await(devices.Off).At; at.Before(off) {
			t.Errorf("off came at %v, before %v", at, off)
		}
		cloud.Subscribe(prefix + "/devices/9999/status").Until(saying(`"wanted":"off","reason":"schedule","reported":"off","confirmed":true`))
	})
}

func TestScheduleSurvivesAKill(t *testing.T) {
	withEachBroker(t, func(t *testing.T, b *box) {
		b.start()
		connectBackEnd(t, b.brokerURL).apply("schedule", alwaysOn("lobby"))
		b.kill()
		b.start()
		connectDispenser(t, b.brokerURL, "lobby").await(devices.On)
	})
}

func TestBadRequestNamesItsFieldAndKeepsTheSchedule(t *testing.T) {
	withEachBroker(t, func(t *testing.T, b *box) {
		b.start()
		cloud := connectBackEnd(t, b.brokerURL)
		cloud.apply("schedule", alwaysOn("lobby"))
		reply := cloud.ask("schedule", `{"request_id":"r1","device":"lobby","windows":[{"days":"daily","on":"25:00","off":"18:00"}]}`)
		if reply.OK || reply.RequestID != "r1" || reply.Error.Field != "windows[0].on" {
			t.Errorf("got %+v", reply)
		}
		if got := b.cli("get", "lobby"); !strings.Contains(got, `"24:00"`) {
			t.Errorf("the schedule became %s", got)
		}
	})
}

func TestRequestsWaitForAGatewayThatIsAway(t *testing.T) {
	t.Parallel()
	b := mosquittoBox(t)
	b.start()
	cloud := connectBackEnd(t, b.brokerURL)
	b.kill()
	cloud.statuses.Until(saying(`"online":false`))
	cloud.Publish(prefix+"/request/schedule", alwaysOn("lobby"))
	b.start()
	if reply := decode[api.Reply](t, cloud.replies.Next().Payload); !reply.OK || reply.Created != 1 {
		t.Errorf("got %+v", reply)
	}
}

func TestRetainedRequestIsNotReplayed(t *testing.T) {
	t.Parallel()
	b := mosquittoBox(t)
	mqtttest.Connect(t, b.brokerURL).PublishRetained(prefix+"/request/schedule", alwaysOn("lobby"))
	b.start()
	b.awaitOutput("ignored a retained request")
	b.refuses("no device", "status", "lobby")
}

func TestStoppingSwitchesNothing(t *testing.T) {
	t.Parallel()
	b := mosquittoBox(t)
	b.start()
	cloud := connectBackEnd(t, b.brokerURL)
	cloud.apply("schedule", alwaysOn("lobby"))
	everything := mqtttest.Connect(t, b.brokerURL).Subscribe(prefix + "/#")
	b.stop()
	everything.Until(func(m mqtttest.Received) bool {
		if strings.Contains(m.Payload, `"state":"off"`) {
			t.Errorf("sent %s", m.Payload)
		}
		return m.Topic == prefix+"/status" && strings.Contains(m.Payload, `"online":false`)
	})
}
