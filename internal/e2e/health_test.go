package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

// Neither plug sends a reading unasked.
func TestLockCommandFailsWhilePowerFlows(t *testing.T) {
	t.Parallel()
	b := embeddedBox(t)
	b.start()
	for id, watts := range map[string]int{"sound": 0, "welded": 2000} {
		plug := mqtttest.Connect(t, b.brokerURL)
		plug.Answer("cmnd/"+id+"/POWER", func(mqtttest.Received) (string, string) { return "stat/" + id + "/POWER", "OFF" })
		plug.Answer("cmnd/"+id+"/Status", func(mqtttest.Received) (string, string) {
			return "stat/" + id + "/STATUS10", fmt.Sprintf(`{"StatusSNS":{"ENERGY":{"Power":%d}}}`, watts)
		})
		b.cli("device", id, "--profile", "tasmota", "--topic", id)
	}
	alerts := mqtttest.Connect(t, b.brokerURL).Subscribe(prefix + "/events")
	b.cli("lock", "sound")
	b.refuses("still draws 2000 W", "lock", "welded")
	alerts.Until(saying("welded does not go off: it says off, and draws 2000 W"))
	if b.statusOf("welded").Confirmed || !b.statusOf("sound").Confirmed {
		t.Errorf("welded: %+v\nsound: %+v", b.statusOf("welded"), b.statusOf("sound"))
	}
}

func TestLockCommandFailsWhenAMeterDoesNotAnswer(t *testing.T) {
	t.Parallel()
	b := embeddedBox(t)
	b.start()
	b.cli("device", "mute", "--profile", "tasmota", "--topic", "mute")
	plug := mqtttest.Connect(t, b.brokerURL)
	plug.Answer("cmnd/mute/POWER", func(mqtttest.Received) (string, string) { return "stat/mute/POWER", "OFF" })
	b.eventually("its meter is known", func() bool {
		plug.Publish("tele/mute/SENSOR", `{"ENERGY":{"Power":0}}`)
		return b.statusOf("mute").Power.Known
	})
	b.refuses("no fresh reading", "lock", "mute")
}

func TestLockCommandWaitsForAMeterThatCannotBeAsked(t *testing.T) {
	t.Parallel()
	b := embeddedBox(t)
	b.start()
	b.cli("device", "a", "--profile", "esphome", "--topic", "a/switch/relay")
	plug := mqtttest.Connect(t, b.brokerURL)
	plug.Answer("a/switch/relay/command", func(mqtttest.Received) (string, string) { return "a/switch/relay/state", "OFF" })
	b.eventually("its meter is known", func() bool {
		plug.Publish("a/switch/relay/state", "ON")
		plug.Publish("a/sensor/power/state", "1500")
		return b.statusOf("a").Power.Known
	})
	lock, printed := b.command("lock", "a"), &output{}
	lock.Stderr = printed
	b.must(lock.Start())
	b.eventually("lock waits", func() bool { return strings.Contains(printed.String(), "next reading") })
	plug.Publish("a/sensor/power/state", "0")
	if err := lock.Wait(); err != nil {
		t.Errorf("lock gave %v: %s", err, printed)
	}
}
