//go:build zigbee2mqtt

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

const bridgeSettings = `version: 5
mqtt: {base_topic: zigbee2mqtt, server: %q}
serial: {port: /dev/null, adapter: zstack}
frontend: {enabled: false}
homeassistant: {enabled: false}
ota: {disable_automatic_update_check: true}
availability: {enabled: true}
advanced: {log_output: [console]}
devices:
  "0x00124b0000000001": {friendly_name: lobby}
  "0x00124b0000000002": {friendly_name: Staff room}
`

// The first plug has no meter, and the second has one.
const zigbeePlugs = `{
"0x00124b0000000001": {"name": "lobby", "model": "S26R2ZB", "on": false, "welded": false, "switchings": 0},
"0x00124b0000000002": {"name": "Staff room", "model": "SP 120", "on": false, "welded": false, "switchings": 0}}`

// friendlyNames is by device id.
var friendlyNames = map[string]string{"lobby": "lobby", "staff": "Staff room"}

// TestRealZigbee2MQTT is run by .ci/zigbee2mqtt. The bridge keeps its default of
// sending cached states when it starts.
func TestRealZigbee2MQTT(t *testing.T) {
	broker := mqtttest.StartMosquitto(t)
	b := newBox(t, broker.URL, fmt.Sprintf("[local]\nurl = %q\n[button]\nsettle = \"1s\"\n", broker.URL))
	z := &zigbeeBridge{box: b}
	b.write("configuration.yaml", fmt.Sprintf(bridgeSettings, broker.URL))
	b.write("plugs.json", zigbeePlugs)
	t.Cleanup(z.cleanUp)
	z.launch()
	b.start()

	t.Log("switch: both plugs, one with a space in its name, go on and off")
	for id, name := range friendlyNames {
		b.cli("device", id, "--profile", "zigbee2mqtt", "--topic", "zigbee2mqtt/"+name)
		b.cli("on", id, "--for", "1h")
		z.expect(id, "on", "override", 1)
		b.cli("off", id, "--for", "1h")
		z.expect(id, "off", "override", 2)
		b.cli("on", id, "--for", "1h")
		z.expect(id, "on", "override", 3)
	}

	t.Log("press: the button is obeyed")
	time.Sleep(2 * time.Second) // a report within button.settle is no press
	z.act("press", "lobby")
	z.expect("lobby", "off", "button", 4)

	t.Log("restart the gateway by kill -9: no relay moves")
	b.kill()
	b.start()
	z.expect("lobby", "off", "button", 4)
	z.expect("staff", "on", "override", 3)

	t.Log("restart the bridge, with an off made while it is away")
	z.end(syscall.SIGTERM)
	z.shows("staff", `"online":false`)
	b.cli("off", "staff", "--for", "1h")
	z.launch()
	z.expect("staff", "off", "override", 4)
	z.expect("lobby", "off", "button", 4)

	t.Log("restart the bridge by kill -9, so that its cache says off of a plug that is on")
	b.cli("on", "staff", "--for", "1h")
	z.expect("staff", "on", "override", 5)
	z.end(syscall.SIGKILL)
	z.shows("staff", `"online":false`)
	b.cli("off", "staff", "--for", "1h")
	z.launch()
	z.expect("staff", "off", "override", 6)

	t.Log("restart Mosquitto")
	broker.Stop()
	broker.Start()
	b.cli("on", "staff", "--for", "1h")
	z.expect("staff", "on", "override", 7)
	z.expect("lobby", "off", "button", 4)

	t.Log("lock: the cached power is not believed")
	z.shows("staff", `"power_w":1500`)
	t.Log(b.cli("lock", "staff"))
	z.shows("staff", `"power_w":0`)
	b.cli("unlock", "staff")
	z.expect("staff", "on", "override", 9)

	t.Log("lock with a welded relay: it fails, and stuck_on is raised")
	z.shows("staff", `"power_w":1500`)
	z.act("weld", "staff")
	b.refuses("still draws 1500 W", "lock", "staff")
	b.awaitOutput("staff does not go off: it says off, and draws 1500 W")
	z.shows("staff", `"confirmed":false`)
}

// zigbeeBridge is Zigbee2MQTT, with its data in the box's folder.
type zigbeeBridge struct {
	*box
	node  *exec.Cmd
	input io.Writer
	log   output
}

func (z *zigbeeBridge) launch() {
	z.node = exec.Command("node", "testdata/zigbee2mqtt/bridge.js")
	z.node.Env = append(os.Environ(), "ZIGBEE2MQTT_DATA="+z.dir)
	z.node.Stdout, z.node.Stderr = &z.log, &z.log
	var err error
	z.input, err = z.node.StdinPipe()
	z.must(err)
	starts := func() int { return strings.Count(z.log.String(), "Zigbee2MQTT started!") }
	before := starts()
	z.must(z.node.Start())
	z.poll("the bridge's start", func() (string, bool) { return "", starts() > before })
}

func (z *zigbeeBridge) end(signal syscall.Signal) {
	_ = z.node.Process.Signal(signal) // fails only if it has already gone
	_ = z.node.Wait()                 // being killed is a normal end
}

func (z *zigbeeBridge) cleanUp() {
	if z.node != nil && z.node.Process != nil {
		z.end(syscall.SIGKILL)
	}
	if z.t.Failed() {
		z.t.Logf("the bridge printed:\n%s", &z.log)
	}
}

func (z *zigbeeBridge) act(action, id string) {
	_, err := fmt.Fprintln(z.input, action, friendlyNames[id])
	z.must(err)
}

func (z *zigbeeBridge) poll(what string, look func() (seen string, done bool)) {
	z.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(200 * time.Millisecond) {
		seen, done := look()
		if done {
			return
		}
		if time.Now().After(deadline) {
			z.t.Fatalf("waited in vain for %s\n%s", what, seen)
		}
	}
}

// shows waits until what why says of a device has all the given pieces of JSON.
func (z *zigbeeBridge) shows(id string, pieces ...string) {
	z.t.Helper()
	z.poll(fmt.Sprint(id, pieces), func() (string, bool) {
		why := strings.Join(strings.Fields(z.cli("why", id, "--json")), "")
		for _, piece := range pieces {
			if !strings.Contains(why, piece) {
				return why, false
			}
		}
		return why, true
	})
}

// expect waits for the gateway to confirm a state. By then the relay must be in
// it, after exactly so many switchings.
func (z *zigbeeBridge) expect(id, state, reason string, switchings int) {
	z.t.Helper()
	z.poll(id+" "+state+" by "+reason, func() (string, bool) {
		s := z.statusOf(id)
		return fmt.Sprintf("%+v", s), s.Confirmed && s.Wanted.String() == state && string(s.Reason) == reason
	})
	text, err := os.ReadFile(filepath.Join(z.dir, "plugs.json"))
	z.must(err)
	var plugs map[string]struct {
		Name       string
		On         bool
		Switchings int
	}
	z.must(json.Unmarshal(text, &plugs))
	for _, plug := range plugs {
		if plug.Name == friendlyNames[id] && (plug.On != (state == "on") || plug.Switchings != switchings) {
			z.t.Fatalf("%s is confirmed %s after %d switchings, but the plug is %+v", id, state, switchings, plug)
		}
	}
	z.t.Logf("  %-10s  confirmed %-3s by %-8s  relay switchings: %d", friendlyNames[id], state, reason, switchings)
}
