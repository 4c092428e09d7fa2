package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/internal/broker"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

// loginPasswords has a password for each user of these tests.
var loginPasswords = map[string]string{"gateway": "gateway secret", "backend": "backend secret", "lobby": "lobby secret"}

func TestLoginsAtTheEmbeddedBroker(t *testing.T) {
	t.Parallel()
	b := embeddedBox(t)
	text := fmt.Sprintf("[local]\nlisten = %q", strings.TrimPrefix(b.brokerURL, "mqtt://"))
	for name, flag := range map[string]string{"backend": "--role=backend", "lobby": "--device=lobby"} {
		cmd := b.command("password", name, flag)
		cmd.Stdin = strings.NewReader(loginPasswords[name] + "\r\n")
		section, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		text += string(section)
	}
	shown, section, _ := strings.Cut(b.cli("password", "plug", "--shared", "--generate"), "\n")
	b.configure(text + section)
	b.start()
	mqtttest.ConnectAs(t, b.brokerURL, mqtttest.Login{Username: "plug", Password: strings.TrimPrefix(shown, "Password for plug: ")})
	loginsKeepToTheirRoles(b)
}

func TestLoginsAtMosquitto(t *testing.T) {
	t.Parallel()
	b := movedToMosquitto(t, "")
	b.start()
	loginsKeepToTheirRoles(b)
}

func TestSharedLoginHearsTheOffOwedOnAnOldTopic(t *testing.T) {
	t.Parallel()
	b := embeddedBox(t)
	password, hash, err := broker.NewPassword()
	if err != nil {
		t.Fatal(err)
	}
	base := fmt.Sprintf("[local]\nlisten = %q\n[logins.plugs]\npassword_hash = %q\n", strings.TrimPrefix(b.brokerURL, "mqtt://"), hash)
	acme := codeBlock(t, "devices/custom.md", "toml")
	b.configure(base + acme)
	b.start()
	connect := func() *mqtttest.Client {
		return mqtttest.ConnectAs(t, b.brokerURL, mqtttest.Login{Username: "plugs", Password: password})
	}
	commands := connect().Subscribe("acme/A17/down")
	b.cli("device", "a", "--profile", "acme", "--topic", "A17")
	b.cli("on", "a", "--for", "1h")
	commands.Until(saying(`"value": 1`))

	b.configure(base + strings.ReplaceAll(acme, "acme/", "other/"))
	b.cli("reload")
	connect().Subscribe("acme/A17/down").Until(saying(`"value": 0`))
	b.stop()
	b.start()
	connect().Subscribe("acme/A17/down").Until(saying(`"value": 0`))
}

func TestFullBrokerRaisesAnAlertAndStillGivesTheStatus(t *testing.T) {
	t.Parallel()
	b := embeddedBox(t)
	b.start()
	client := connectBackEnd(t, b.brokerURL)
	for i := range 280 {
		client.PublishRetained(fmt.Sprint("junk/", i), strings.Repeat("x", 250<<10))
	}
	mqtttest.Connect(t, b.brokerURL).Subscribe(prefix + "/status").Until(saying("too many retained messages"))
	client.apply("schedule", alwaysOn("lobby"))
}

func TestSubscriberGetsAStatusThatTheBrokerDoesNotHave(t *testing.T) {
	t.Parallel()
	b := embeddedBox(t)
	b.start()
	connectBackEnd(t, b.brokerURL).PublishRetained(prefix+"/status", "")
	for range 3 { // the gateway's start may publish one of its own accord
		mqtttest.Connect(t, b.brokerURL).Subscribe(prefix + "/status").Until(func(m mqtttest.Received) bool {
			return !m.Retained && strings.Contains(m.Payload, `"online":true`)
		})
	}
}

// loginsKeepToTheirRoles judges by what arrives, because brokers acknowledge
// the publishes that they deny.
func loginsKeepToTheirRoles(b *box) {
	t := b.t
	for _, login := range []mqtttest.Login{{}, {Username: "lobby", Password: "wrong"}} {
		if _, err := mqtttest.TryConnect(t, b.brokerURL, login); err == nil {
			t.Errorf("%+v was let in", login)
		}
	}
	connect := func(name, clientID string) *mqtttest.Client {
		return mqtttest.ConnectAs(t, b.brokerURL, mqtttest.Login{Username: name, Password: loginPasswords[name], ClientID: clientID})
	}
	// Both borrow a client id of the gateway's, which must not disturb it.
	office := connect("backend", "tapwheel-site-local")
	back := &backEnd{Client: office, t: t, replies: office.Subscribe(prefix + "/reply"), statuses: office.Subscribe(prefix + "/status")}
	back.statuses.Until(saying(`"online":true`))
	lobby := connect("lobby", "tapwheel-site")
	commands, statuses := lobby.Subscribe(prefix+"/devices/lobby/command"), office.Subscribe(prefix+"/devices/lobby/status")

	lobby.Publish(prefix+"/request/schedule", alwaysOn("from-a-device"))
	lobby.PublishRetained(prefix+"/devices/lobby/status", "forged")
	for _, client := range []*mqtttest.Client{lobby, office} {
		client.Publish(prefix+"/devices/lobby/command", "forged")
	}
	back.apply("schedule", alwaysOn("lobby"))
	for _, in := range []*mqtttest.Inbox{commands, statuses} {
		if m := in.Next(); m.Payload == "forged" {
			t.Errorf("a forgery arrived on %s", m.Topic)
		}
	}
	lobby.Publish(prefix+"/devices/lobby/state", "on")
	statuses.Until(saying(`"reported":"on"`))
	b.refuses("no device", "status", "from-a-device")
	if strings.Contains(b.output.String(), "no connection") {
		t.Error("the gateway lost a link")
	}
}
