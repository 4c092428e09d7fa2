package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

func TestControllersOnASharedTopicWithASharedLogin(t *testing.T) {
	t.Parallel()
	address, cloud := mqtttest.FreeAddr(t), mqtttest.StartMosquitto(t)
	configuration := fmt.Sprintf(`
		[local]
		listen = %q
		[cloud]
		url = %q
		[profiles.acme]
		command_topic = "acme/{topic}/down"
		on = '{"id":{seq},"heat":1}'
		off = '{"id":{seq},"heat":0}'
		sender_keys = "sn"
		reads.state = {topics = "acme/up", keys = "heat", on = "1", off = "0"}
		reads.alarm = {topics = "acme/up", keys = "alarm", fault = "dry"}
		`, address, cloud.URL)
	b := newBox(t, "mqtt://"+address, configuration+"[profiles.mine]\nextends = 'acme'\n")
	b.refuses(`profiles.mine.extends: "acme" is not built in`, "check")
	b.configure(configuration)
	password := b.command("password", "plugs", "--shared")
	password.Stdin = strings.NewReader("for the plugs\n")
	login, err := password.Output()
	b.must(err)
	b.configure(configuration + string(login))
	b.start()

	office := connectBackEnd(t, cloud.URL)
	statuses := office.Subscribe(prefix + "/devices/+/status")
	plugs := mqtttest.ConnectAs(t, b.brokerURL, mqtttest.Login{Username: "plugs", Password: "for the plugs"})
	commands, hall := plugs.Subscribe("acme/17/down"), plugs.Subscribe("acme/18/down")
	for id, serial := range map[string]string{"lobby": "17", "hall": "18"} {
		b.cli("device", id, "--profile", "acme", "--topic", serial)
		office.apply("schedule", alwaysOn(id))
	}
	on := commands.Until(saying(`"heat":1`))
	hall.Until(saying(`"heat":1`)) // an earlier report would confirm nothing
	plugs.Publish("acme/up", `{"sn":"18","heat":1}`)
	if got := statuses.Until(saying(`"confirmed":true`)); !strings.Contains(got.Topic, "/hall/") {
		t.Errorf("the hall's report confirmed %s", got.Topic)
	}
	plugs.Publish("acme/up", `{"sn":17,"alarm":"dry"}`)
	type command struct{ ID int64 }
	if off := commands.Until(saying(`"heat":0`)); decode[command](t, off.Payload).ID <= decode[command](t, on.Payload).ID {
		t.Errorf("%s followed %s", off.Payload, on.Payload)
	}
}
