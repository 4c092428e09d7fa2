package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
	"github.com/tapwheel/tapwheel/internal/simdevice"
)

const plugSettle = 300 * time.Millisecond

// plugKind is a profile, and the simulated plug that it must get along with.
type plugKind struct {
	profile string
	// topic has a %s for the device's id.
	topic   string
	build   func(topic string) *simdevice.Plug
	metered bool
	// faults are those that it names.
	faults []simdevice.Fault
}

var bothFaults = []simdevice.Fault{simdevice.Overpower, simdevice.Overheated}

var plugKinds = []plugKind{
	{"native", prefix + "/devices/%s", simdevice.Native, false, nil},
	{"tasmota", "tasmota_%s", simdevice.Tasmota, true, []simdevice.Fault{simdevice.Overpower}},
	{"shelly1", "shellies/%s", simdevice.Shelly1, true, bothFaults},
	{"shelly2", "shellyplus-%s", simdevice.Shelly2, true, bothFaults},
	{"zigbee2mqtt", "bridge-%s/Staff room", simdevice.Zigbee2MQTT, true, nil},
	{"esphome", "%s/switch/relay", simdevice.ESPHome, true, nil},
	{"openbeken", "obk-%s/1", simdevice.OpenBeken, true, nil},
}

func TestEveryProfileBehavesAlike(t *testing.T) {
	withEachBroker(t, func(t *testing.T, b *box) {
		written, err := os.ReadFile(filepath.Join(b.dir, "config.toml"))
		b.must(err)
		b.write("config.toml", fmt.Sprintf("%s[retry]\nfirst = \"200ms\"\nmax = \"1s\"\n[button]\nsettle = %q\n", written, plugSettle))
		b.start()
		// The profiles mostly wait, so they run together whatever -parallel is.
		var suites sync.WaitGroup
		for _, kind := range plugKinds {
			if kind.profile == "zigbee2mqtt" && strings.HasSuffix(t.Name(), "/embedded") {
				continue // it needs Mosquitto
			}
			suites.Go(func() { t.Run(kind.profile, func(t *testing.T) { kind.behave(t, b.brokerURL) }) })
		}
		suites.Wait()
	})
}

func (k plugKind) behave(t *testing.T, brokerURL string) {
	// Its greeting must have passed the gateway before it is added, or that is heard as a new press.
	late := k.plugIn(t, brokerURL, k.profile+"-2", true)
	p := k.plugIn(t, brokerURL, k.profile+"-1", false)
	p.register()
	p.switches()
	p.outlastsLostCommands()
	p.isSwitchedOnAfterARestart()
	p.getsTheLatestStateAfterBeingOffline()
	p.obeysItsButton()
	for _, fault := range k.faults {
		p.staysOffUntilUnlocked(fault)
	}
	if k.metered {
		p.givesReadings()
	}

	t.Log("added while already on")
	late.register()
	late.schedule(true)
	late.shows(confirmedAs("on", "schedule")...)
	late.hasNotMoved()
}

// testPlug is a simulated plug, and a back end's view of it. Each behaviour but
// the first starts with the plug on by its schedule, and confirmed.
type testPlug struct {
	*simdevice.Device
	t         *testing.T
	kind      plugKind
	id, topic string
	client    *backEnd
	statuses  *mqtttest.Inbox
	status    mqtttest.Received
	requests  int
	moves     chan bool
}

// plugIn returns once the plug has announced itself to the broker.
func (k plugKind) plugIn(t *testing.T, brokerURL, id string, on bool) *testPlug {
	p := &testPlug{t: t, kind: k, id: id, topic: fmt.Sprintf(k.topic, id), client: connectBackEnd(t, brokerURL), moves: make(chan bool, 100)}
	p.statuses = p.client.Subscribe(prefix + "/devices/" + id + "/status")
	plug := k.build(p.topic)
	if on {
		plug.Press()
	}
	greeting := k.build(p.topic).Greet()
	announcements := p.client.Subscribe(greeting[len(greeting)-1].Topic)
	p.Device = simdevice.NewDevice(plug, func(on bool) { p.moves <- on })
	var running sync.WaitGroup
	running.Go(func() { p.Run(t.Context(), brokerURL) })
	t.Cleanup(running.Wait)
	announcements.Next()
	return p
}

// request picks its own reply out from among those of the other profiles.
func (p *testPlug) request(verb, fields string, args ...any) {
	p.t.Helper()
	p.requests++
	id := fmt.Sprintf(`"request_id":"%s-%d"`, p.id, p.requests)
	payload := fmt.Sprintf(`{%s,"device":%q,%s}`, id, p.id, fmt.Sprintf(fields, args...))
	if reply := p.client.exchange(verb, payload, id); !strings.Contains(reply, `"ok":true`) {
		p.t.Fatalf("%s: %s", verb, reply)
	}
}

func (p *testPlug) register() {
	p.t.Helper()
	topic := p.topic
	if p.kind.profile == "native" {
		topic = ""
	}
	p.request("device", `"profile":%q,"topic":%q`, p.kind.profile, topic)
}

func (p *testPlug) schedule(on bool) {
	p.t.Helper()
	days := "daily"
	if !on {
		days = time.Now().UTC().AddDate(0, 0, 3).Format("Mon")
	}
	p.request("schedule", `"windows":[{"days":%q,"on":"00:00","off":"24:00"}]`, days)
}

func (p *testPlug) unlock() {
	p.t.Helper()
	var status struct{ ETag string }
	if err := json.Unmarshal([]byte(p.status.Payload), &status); err != nil {
		p.t.Fatal(err)
	}
	p.request("lock", `"locked":false,"if_match":%q,"expires":%q`, status.ETag, time.Now().Add(5*time.Minute).Format(time.RFC3339))
}

// shows returns once the latest status has all the given fields.
func (p *testPlug) shows(fields ...string) {
	p.t.Helper()
	p.t.Log("awaiting", fields)
	matches := func(m mqtttest.Received) bool {
		for _, field := range fields {
			if !saying(field+",")(m) && !saying(field+"}")(m) {
				return false
			}
		}
		return true
	}
	if !matches(p.status) {
		p.status = p.statuses.Until(matches)
	}
}

func confirmedAs(state, reason string) []string {
	return []string{`"wanted":"` + state + `"`, `"reason":"` + reason + `"`, `"reported":"` + state + `"`, `"confirmed":true`, `"online":true`}
}

// movesTo takes the relay's next move, so that none goes unnoticed.
func (p *testPlug) movesTo(state string) {
	p.t.Helper()
	select {
	case on := <-p.moves:
		if on != (state == "on") {
			p.t.Fatalf("the relay moved the other way, want %s", state)
		}
	case <-time.After(patience):
		p.t.Fatalf("the relay never went %s", state)
	}
}

func (p *testPlug) goes(state, reason string) {
	p.t.Helper()
	p.movesTo(state)
	p.shows(confirmedAs(state, reason)...)
}

// hasNotMoved waits out a retry and the settle time, which run on the gateway's own clock.
func (p *testPlug) hasNotMoved() {
	p.t.Helper()
	select {
	case on := <-p.moves:
		p.t.Fatalf("the relay moved: on is %t", on)
	case <-time.After(plugSettle + 50*time.Millisecond):
	}
}

func (p *testPlug) switches() {
	p.t.Log("switching")
	p.schedule(false)
	p.shows(confirmedAs("off", "schedule")...)
	p.schedule(true)
	p.goes("on", "schedule")
}

func (p *testPlug) outlastsLostCommands() {
	p.t.Log("lost commands")
	for _, state := range []string{"off", "on"} {
		p.Do((*simdevice.Plug).LoseCommand)
		p.schedule(state == "on")
		p.goes(state, "schedule")
	}
}

func (p *testPlug) cutPower() (restore func()) {
	restore = p.CutPower(p.t.Context())
	p.movesTo("off")
	p.shows(`"online":false`, `"reported":null`, `"confirmed":false`)
	return restore
}

func (p *testPlug) isSwitchedOnAfterARestart() {
	p.t.Log("restart")
	p.hasNotMoved()
	p.cutPower()()
	p.goes("on", "schedule")
}

func (p *testPlug) getsTheLatestStateAfterBeingOffline() {
	p.t.Log("offline")
	restore := p.cutPower()
	p.schedule(false)
	restore()
	p.shows(confirmedAs("off", "schedule")...)
	p.schedule(true)
	p.goes("on", "schedule")
}

func (p *testPlug) obeysItsButton() {
	p.t.Log("button")
	p.hasNotMoved()
	p.Do((*simdevice.Plug).Press)
	p.goes("off", "button")
	p.hasNotMoved()
	p.Do((*simdevice.Plug).Press)
	p.goes("on", "schedule")
}

func (p *testPlug) staysOffUntilUnlocked(fault simdevice.Fault) {
	p.t.Log("fault", fault)
	p.hasNotMoved()
	p.Do(func(plug *simdevice.Plug) []link.Message { return plug.SetFault(fault) })
	p.goes("off", "fault")
	p.Do(func(plug *simdevice.Plug) []link.Message { return plug.SetFault(simdevice.NoFault) })
	p.hasNotMoved()
	p.unlock()
	p.goes("on", "schedule")
}

func (p *testPlug) givesReadings() {
	p.t.Log("readings")
	p.Pass(time.Hour)
	p.shows(`"power_w":1500`)
	p.schedule(false)
	p.movesTo("off")
	p.Pass(time.Hour)
	p.shows(`"power_w":0`, `"energy_kwh":1.5`)
}
