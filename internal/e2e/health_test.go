package e2e

import (
	"fmt"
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
