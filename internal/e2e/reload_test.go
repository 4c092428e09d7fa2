package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/tapwheel/tapwheel/internal/broker"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

func TestReloadTakesProfilesAndCircuitsOrNothing(t *testing.T) {
	t.Parallel()
	address := mqtttest.FreeAddr(t)
	base, acme := fmt.Sprintf("[local]\nlisten = %q\n", address), codeBlock(t, "devices/custom.md", "toml")
	b := newBox(t, "mqtt://"+address, base)
	b.start()
	cloud := connectBackEnd(t, b.brokerURL)
	commands := cloud.Subscribe("acme/+/+")
	addPlug := []string{"device", "a", "--profile", "acme", "--topic", "A17"}

	b.configure(base + acme + "[retry]\nfirst = 2\n")
	b.refuses("retry.first", "reload")
	b.configure(base + "qos = 1\n" + acme)
	b.refuses("needs a restart; the old settings stay", "reload")
	b.refuses("there is no profile", addPlug...)

	b.configure(base + acme + "[circuits.default]\nstagger = \"1h\"\n")
	if err := b.process.Process.Signal(syscall.SIGHUP); err != nil {
		t.Fatal(err)
	}
	b.awaitOutput("reloaded the configuration")
	b.cli(addPlug...)
	if reply := cloud.ask("schedule", alwaysOn("a")); reply.Status.Starts == nil {
		t.Errorf("it does not wait for the new circuit: %+v", reply.Status)
	}

	b.configure(base + strings.ReplaceAll(acme, "/down", "/set"))
	b.cli("reload")
	if got := commands.Next(); got.Topic != "acme/A17/set" || !strings.Contains(got.Payload, `"value": 1`) {
		t.Errorf("got %+v", got)
	}
	statuses := cloud.Subscribe(prefix + "/devices/a/status")
	cloud.Publish("acme/A17/up", `{"data": {"heat": 1}}`)
	statuses.Until(saying(`"confirmed":true`))

	b.configure(base)
	b.refuses("device a still needs it", "reload")
}

func TestReloadTakesLogins(t *testing.T) {
	t.Parallel()
	address := mqtttest.FreeAddr(t)
	withLogin := func(name string) string {
		hash, err := broker.HashPassword("long enough " + name)
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprintf("[local]\nlisten = %q\n[logins.%s]\nrole = \"device\"\npassword_hash = %q\n", address, name, hash)
	}
	b := newBox(t, "mqtt://"+address, withLogin("old"))
	b.start()
	b.configure(withLogin("new"))
	b.cli("reload")
	for name, want := range map[string]bool{"old": false, "new": true} {
		if _, err := mqtttest.TryConnect(t, b.brokerURL, mqtttest.Login{Username: name, Password: "long enough " + name}); (err == nil) != want {
			t.Errorf("the %s login: %v", name, err)
		}
	}
}
