package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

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

func TestLoginsAtMosquittoAsShipped(t *testing.T) {
	t.Parallel()
	shipped, err := os.ReadFile("../../mosquitto/tapwheel.conf")
	if err != nil {
		t.Fatal(err)
	}
	acl, _ := filepath.Abs("../../mosquitto/tapwheel.acl")
	lan := mqtttest.FreeAddr(t)
	broker := mqtttest.StartMosquitto(t, strings.NewReplacer(
		"/etc/mosquitto/tapwheel.passwords", mqtttest.PasswordFile(t, loginPasswords),
		"/etc/mosquitto/tapwheel.acl", acl,
		"listener 1884 127.0.0.1", "", // StartMosquitto's own listener takes its place
		"listener 1883", "listener "+strings.TrimPrefix(lan, "127.0.0.1:")+" 127.0.0.1",
	).Replace(string(shipped)))
	b := newBox(t, "mqtt://"+lan, fmt.Sprintf("[local]\nurl = %q\nusername = 'gateway'\npassword_file = 'secret'\n", broker.URL))
	b.write("secret", loginPasswords["gateway"])
	b.start()
	loginsKeepToTheirRoles(b)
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
