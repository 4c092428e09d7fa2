package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

var rabbitMQ = flag.String("rabbitmq", "", "the `URL` of a RabbitMQ that takes anonymous MQTT clients")

func TestCloudPrefixWithNothingRetained(t *testing.T) {
	t.Parallel()
	const own = "/key/" + prefix
	broker := mqtttest.StartMosquitto(t, "retain_available false") // it hangs up on the flag, in a will too
	b := cloudBox(t, "url = %q\nprefix = %q\nretain = false", broker.URL, own)
	cloud := mqtttest.Connect(t, broker.URL)
	site, statuses, replies := cloud.Subscribe(own+"/status"), cloud.Subscribe(own+"/devices/lobby/status"), cloud.Subscribe(own+"/reply")
	b.start()
	site.Until(saying(`"online":true`))
	lobby := connectDispenser(t, b.brokerURL, "lobby")
	cloud.Publish(own+"/request/schedule", alwaysOn("lobby"))
	replies.Until(saying(`"ok":true`))
	lobby.await(devices.On)
	statuses.Until(saying(`"confirmed":true`))
	cloud.Publish(own+"/request", alwaysOn("hall"))
	b.awaitOutput("a topic that is no request's")
	b.stop()
	site.Until(saying(`"online":false`))
}

func TestBlankBoxClearsTheStatusesOfDevicesThatItLacks(t *testing.T) {
	t.Parallel()
	broker := mqtttest.StartMosquitto(t)
	cloud := mqtttest.Connect(t, broker.URL)
	cloud.PublishRetained(prefix+"/devices/lost/status", `{"wanted":"on","confirmed":true}`)
	cloud.PublishRetained("tapwheel/other/devices/lost/status", `{"wanted":"on"}`)
	lost := cloud.Subscribe(prefix + "/devices/lost/status")
	b := cloudBox(t, "url = %q", broker.URL)
	b.start()
	lost.Until(func(m mqtttest.Received) bool { return m.Payload == "" })
	mqtttest.Connect(t, broker.URL).Subscribe("tapwheel/other/devices/lost/status").Until(saying(`"on"`))
}

func TestBrokerThatHangsUpOnTheSearchForOldStatusesStillServes(t *testing.T) {
	t.Parallel()
	broker := mqtttest.StartMosquitto(t)
	var searches atomic.Int32
	b := cloudBox(t, "url = %q", mqtttest.StartFilter(t, broker.Addr, func(p packets.ControlPacket, _ bool) mqtttest.Verdict {
		if s, ok := p.(*packets.SubscribePacket); ok && strings.HasSuffix(s.Topics[0], "/status") {
			searches.Add(1)
			return mqtttest.HangUp
		}
		return mqtttest.Pass
	}))
	b.start()
	b.awaitOutput("no connection to the broker")
	linksWork(b, broker.URL, "lobby")
	if n := searches.Load(); n != 1 {
		t.Errorf("it searched %d times", n)
	}
}

// dottedIDWorks runs the gateway "site.1", whose back end is at another URL of its broker.
func dottedIDWorks(t *testing.T, gatewayURL, backEndURL string) *box {
	const own = "tapwheel/site.1"
	b := cloudBox(t, "url = %q", gatewayURL)
	text, err := os.ReadFile(filepath.Join(b.dir, "config.toml"))
	b.must(err)
	b.write("config.toml", strings.Replace(string(text), `"site"`, `"site.1"`, 1))
	cloud := mqtttest.Connect(t, backEndURL)
	all := cloud.Subscribe("tapwheel/#") // RabbitMQ's topics match no filter with a dot, in the client
	b.launch()
	all.Until(func(m mqtttest.Received) bool { return !m.Retained && strings.Contains(m.Payload, `"online":true`) })
	lobby := mqtttest.Connect(t, b.brokerURL)
	commands := lobby.Subscribe(own + "/devices/lobby/command")
	cloud.Publish(own+"/request/schedule", alwaysOn("lobby"))
	all.Until(saying(`"ok":true`))
	commands.Until(saying(`"state":"on"`))
	lobby.Publish(own+"/devices/lobby/state", "on")
	all.Until(saying(`"confirmed":true`))
	return b
}

func TestIDWithADotOnABrokerThatDeliversSlashes(t *testing.T) {
	t.Parallel()
	broker := mqtttest.StartMosquitto(t)
	dottedIDWorks(t, mqtttest.StartFilter(t, broker.Addr, func(p packets.ControlPacket, fromBroker bool) mqtttest.Verdict {
		if m, ok := p.(*packets.PublishPacket); ok && fromBroker {
			m.TopicName = strings.ReplaceAll(m.TopicName, ".", "/")
		}
		return mqtttest.Pass
	}), broker.URL)
}

func TestRabbitMQ(t *testing.T) {
	if *rabbitMQ == "" {
		return // it runs only when asked for
	}
	b := dottedIDWorks(t, *rabbitMQ, *rabbitMQ)
	if got := b.cli("fleet", "site.1", "--json"); !strings.Contains(strings.ReplaceAll(got, " ", ""), fmt.Sprintf("%q:true", "online")) {
		t.Errorf("fleet printed %s", got)
	}
	b.stop()
}
