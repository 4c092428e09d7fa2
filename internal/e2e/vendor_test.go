package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

// codeBlock gives a manual page's first block in a language.
func codeBlock(t *testing.T, page, language string) string {
	t.Helper()
	text, err := os.ReadFile("../../docs/" + page)
	_, rest, found := strings.Cut(string(text), "```"+language+"\n")
	if err != nil || !found {
		t.Fatalf("%s has no %s block: %v", page, language, err)
	}
	block, _, _ := strings.Cut(rest, "```")
	return block
}

func TestVendorDeviceIsAddedAsTheManualSays(t *testing.T) {
	t.Parallel()
	address := mqtttest.FreeAddr(t)
	configuration := fmt.Sprintf("[local]\nlisten = %q\n%s", address, codeBlock(t, "devices/custom.md", "toml"))
	b := newBox(t, "mqtt://"+address, strings.Replace(configuration, `"kW"`, `"W"`, 1))
	b.refuses(`profiles.acme.samples.heating: is read as "on, 1.5 W"`, "check")
	b.configure(configuration)
	b.cli("check")
	b.start()

	cloud := connectBackEnd(t, b.brokerURL)
	commands, statuses := cloud.Subscribe("acme/A17/down"), cloud.Subscribe(prefix+"/devices/lobby-1/status")
	b.cli("device", "lobby-1", "--profile", "acme", "--topic", "A17")
	cloud.apply("schedule", alwaysOn("lobby-1"))
	if got := commands.Next().Payload; got != `{"sn": "A17", "cmd": "heat", "value": 1}` {
		t.Errorf("got %s", got)
	}
	cloud.Publish("acme/A17/up", `{"data": {"heat": 1, "kw": 1.5}}`)
	statuses.Until(saying(`"power_w":1500`))
	cloud.Publish("acme/A17/up", `{"data": {"alarm": "dry-boil"}}`)
	commands.Until(saying(`"value": 0`))
	statuses.Until(saying(`"note":"alarm = dry-boil"`))
}

func TestLockCommandSucceedsOnlyOnceOffIsConfirmed(t *testing.T) {
	t.Parallel()
	b := embeddedBox(t)
	b.start()
	cloud, device := connectBackEnd(t, b.brokerURL), connectDispenser(t, b.brokerURL, "lobby")
	cloud.apply("schedule", alwaysOn("lobby"))
	b.refuses("has NOT confirmed", "lock", "lobby", "--note", "descaling")
	b.refuses("(locked)", "delete", "lobby")

	device.commands.Until(saying(`"reason":"lock"`))
	// Each lock asks afresh, so from here on the device answers.
	cloud.Answer(device.topic+"/command", func(command mqtttest.Received) (topic, payload string) {
		return device.topic + "/state", command.Payload
	})
	if got := b.cli("lock", "lobby"); !strings.Contains(got, "descaling") {
		t.Errorf("lock printed:\n%s", got)
	}
	if got := b.cli("off", "lobby"); strings.Contains(got, "warning") {
		t.Errorf("off warned of a device that is confirmed off:\n%s", got)
	}
	b.cli("auto", "lobby")
	if reply := cloud.ask("lock", `{"device":"lobby","locked":false}`); reply.OK || reply.Error.Field != "expires" {
		t.Errorf("an unlock over MQTT with no expiry got %+v", reply)
	}
	b.cli("unlock", "lobby")
	device.commands.Until(saying(`"state":"on"`))
}
