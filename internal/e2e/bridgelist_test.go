package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

func TestTheEndOfALongZigbeeListIsRead(t *testing.T) {
	t.Parallel()
	var list []string
	for n := range 600 {
		list = append(list, fmt.Sprintf(`{"friendly_name":"p%d","endpoints":%q,"definition":{"model":"S26","exposes":[
			{"type":"switch","features":[{"property":"state"}]},{"type":"enum","property":"power_on_behavior"}]}}`, n, strings.Repeat("x", 3500)))
	}
	b := mosquittoBox(t)
	bridge := mqtttest.Connect(t, b.brokerURL)
	asked := bridge.Subscribe("zigbee2mqtt/p598/get")
	bridge.PublishRetained("zigbee2mqtt/bridge/devices", "["+strings.Join(list, ",")+"]")
	b.start()
	b.eventually("the first plug is found", func() bool { return strings.Contains(b.cli("found"), "zigbee2mqtt/p0") })
	if !strings.Contains(b.cli("found"), "zigbee2mqtt/p599") {
		t.Fatal("the last plug is not found")
	}
	b.cli("device", "lobby", "--profile", "zigbee2mqtt", "--topic", "zigbee2mqtt/p598")
	asked.Until(saying("power_on_behavior"))
}
