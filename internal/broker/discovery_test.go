package broker

import (
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

func TestSharedLoginLetsDiscoveryThrough(t *testing.T) {
	o := options(map[string]Login{"any": {}})
	o.Profiles = profilesWith(nil)
	b := start(t, o)
	gateway, plug := connectGateway(t, b), mqtttest.ConnectAs(t, b.URL(), as("any"))
	questions := plug.Subscribe("shellies/command")
	gateway.Publish("shellies/command", "announce")
	questions.Next()

	heard := gateway.Subscribe("#")
	for _, command := range strings.Fields("shellies/command esphome/discover cmnd/a/announce a/command/announce") {
		plug.Send(command, "x")
	}
	for _, topic := range strings.Fields("tasmota/discovery/A1/config shellies/announce shellies/a/announce a/announce esphome/discover/a") {
		plug.Send(topic, "{}")
		if got := heard.Next().Topic; got != topic {
			t.Errorf("heard %s, want %s", got, topic)
		}
	}
}
