package gateway_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/health"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/internal/simtank"
	"github.com/tapwheel/tapwheel/store"
)

// meteringPlug is a kind of plug: its habit, and the messages of its meter and relay.
type meteringPlug struct {
	name, profile, topic string
	habit                simtank.Habit
	// on, off, askState and askPower are "topic payload".
	on, off, askState, askPower string
	presence                    func(online bool) string
	state                       func(r *rig) []string
	power                       func(r *rig, watts float64) []string
}

func choose(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

func tasmotaPlug(name string, habit simtank.Habit) meteringPlug {
	return meteringPlug{
		name: name, profile: "tasmota", topic: "t", habit: habit,
		on: "cmnd/t/POWER ON", off: "cmnd/t/POWER OFF", askState: "cmnd/t/POWER ", askPower: "cmnd/t/Status 10",
		presence: func(online bool) string { return "tele/t/LWT " + choose(online, "Online", "Offline") },
		state:    func(r *rig) []string { return []string{"stat/t/POWER " + choose(r.tank.On, "ON", "OFF")} },
		power: func(r *rig, watts float64) []string {
			energy := fmt.Sprintf(`{"ENERGY":{"Total":%.3f,"Power":%.0f}}`, r.tank.WattHours/1000, watts)
			return []string{choose(r.answering, `stat/t/STATUS10 {"StatusSNS":`+energy+"}", "tele/t/SENSOR "+energy)}
		},
	}
}

// zigbeePlug sends its bridge's cached power with every state.
func zigbeePlug(name string, habit simtank.Habit, askPower string) meteringPlug {
	all := func(r *rig, watts float64) []string {
		r.cached = watts
		return []string{fmt.Sprintf(`z/p {"state":%q,"power":%.0f,"energy":%.2f}`, choose(r.tank.On, "ON", "OFF"), watts, r.tank.WattHours/1000)}
	}
	return meteringPlug{
		name: name, profile: "zigbee2mqtt", topic: "z/p", habit: habit,
		on: `z/p/set {"state":"ON"}`, off: `z/p/set {"state":"OFF"}`, askState: `z/p/get {"state":""}`, askPower: askPower,
		presence: func(online bool) string { return "z/p/availability " + choose(online, "online", "offline") },
		state:    func(r *rig) []string { return all(r, r.cached) },
		power:    all,
	}
}

var (
	tasmotaAsMade = tasmotaPlug("Tasmota, 5 min only", simtank.Tasmota)
	tasmota       = tasmotaPlug("Tasmota", simtank.TasmotaDelta)
	zigbee        = zigbeePlug("Zigbee", simtank.Zigbee, `z/p/get {"power":""}`)
	zigbeePolled  = zigbeePlug("Zigbee, polled", simtank.ZigbeePolled, "")
	shelly1       = meteringPlug{
		name: "Shelly Gen1", profile: "shelly1", topic: "shellies/s", habit: simtank.Shelly1,
		on: "shellies/s/relay/0/command on", off: "shellies/s/relay/0/command off", askState: "shellies/s/command update", askPower: "shellies/s/command update",
		presence: func(online bool) string { return fmt.Sprint("shellies/s/online ", online) },
		state:    func(r *rig) []string { return []string{"shellies/s/relay/0 " + choose(r.tank.On, "on", "off")} },
		power: func(r *rig, watts float64) []string {
			return []string{fmt.Sprint("shellies/s/relay/0/power ", watts), fmt.Sprint("shellies/s/relay/0/energy ", int(r.tank.WattHours*60))}
		},
	}
	shelly2 = meteringPlug{
		name: "Shelly Gen2", profile: "shelly2", topic: "s", habit: simtank.Shelly2,
		on: "s/command/switch:0 on", off: "s/command/switch:0 off", askState: "s/command/switch:0 status_update", askPower: "s/command/switch:0 status_update",
		presence: func(online bool) string { return fmt.Sprint("s/online ", online) },
		state:    func(r *rig) []string { return []string{fmt.Sprintf(`s/status/switch:0 {"output":%t}`, r.tank.On)} },
		power: func(r *rig, watts float64) []string {
			return []string{fmt.Sprintf(`s/status/switch:0 {"apower":%.1f,"aenergy":{"total":%.3f}}`, watts, r.tank.WattHours)}
		},
	}
	esphome = meteringPlug{
		name: "ESPHome", profile: "esphome", topic: "e/switch/r", habit: simtank.ESPHome,
		on: "e/switch/r/command ON", off: "e/switch/r/command OFF",
		presence: func(online bool) string { return "e/status " + choose(online, "online", "offline") },
		state:    func(r *rig) []string { return []string{"e/switch/r/state " + choose(r.tank.On, "ON", "OFF")} },
		power: func(r *rig, watts float64) []string {
			return []string{fmt.Sprint("e/sensor/power/state ", watts), fmt.Sprintf("e/sensor/energy/state %.3f", r.tank.WattHours/1000)}
		},
	}
	meteringPlugs = []meteringPlug{tasmota, tasmotaAsMade, shelly1, shelly2, zigbee, zigbeePolled, esphome}
)

// rig is a real core with one device, "h": a plug with a tank behind it. Commits go nowhere.
type rig struct {
	t      testing.TB
	core   *gateway.Core
	start  time.Time
	now    time.Duration
	plug   meteringPlug
	tank   *simtank.Tank
	meter  *simtank.Meter
	random *rand.Rand

	loss      float64 // the share of the plug's readings that go astray
	away      bool
	answering bool
	cached    float64
	offs      int
	// alerted hears of each change of the alerts about the heater.
	alerted func(was, is health.Verdict)
	alerts  health.Verdict
	// stepped, unless nil, is called whenever anything may have changed.
	stepped  func()
	heatedAt time.Duration
}

func newRig(t testing.TB, plug meteringPlug, spec simtank.Spec, start time.Time, random *rand.Rand, hours ...string) *rig {
	r := &rig{t: t, start: start, plug: plug, tank: simtank.New(spec, simtank.Season(start)), meter: simtank.NewMeter(plug.habit, random), random: random}
	r.alerted = func(_, _ health.Verdict) {}
	db := must(store.Open(t.TempDir()))
	snapshot := must(db.Load())
	must(0, db.Close())
	r.core = must(gateway.NewCore(testSettings(), snapshot, clock.Now{Wall: start}, clock.Machine{BootID: "boot", HasRTC: true}))
	r.core.DeviceLinkUp()
	r.request(api.VerbDevice, fmt.Sprintf(`{"device":"h","profile":%q,"topic":%q}`, plug.profile, plug.topic))
	r.connect(true)
	r.request(api.VerbSchedule, scheduleJSON("device", append([]string{"h"}, hours...)))
	return r
}

func (r *rig) request(verb api.Verb, payload string) {
	request, refusal := protocol.Parse(verb, []byte(payload))
	if refusal != nil {
		r.t.Fatal(refusal)
	}
	request.Source = api.SourceCommandLine
	r.core.Submit(request, func(reply api.Reply) {
		if !reply.OK {
			r.t.Errorf("%s: %v", payload, reply.Error)
		}
	})
	r.settle()
}

func (r *rig) say(lines ...string) {
	for _, line := range lines {
		if topic, payload, _ := strings.Cut(line, " "); !r.away {
			r.core.Receive(gateway.Message{Topic: topic, Payload: []byte(payload)})
		}
	}
}

func (r *rig) tell(watts float64) {
	if lines := r.plug.power(r, watts); r.loss == 0 || r.random.Float64() >= r.loss {
		r.say(lines...)
	}
}

// connect takes the plug off the network, or brings it back. Its relay stays as it is.
func (r *rig) connect(online bool) {
	r.away = false
	r.say(r.plug.presence(online))
	r.away = !online
	r.say(r.plug.state(r)...)
	r.settle()
}

func (r *rig) deliver(m gateway.Message) {
	line := m.Topic + " " + string(m.Payload)
	if r.away {
		return
	}
	if line == r.plug.off {
		r.offs++
	}
	if line == r.plug.on || line == r.plug.off {
		r.tank.On = line == r.plug.on
		r.meter.Load(r.now, r.tank.Power())
	}
	if line == r.plug.on || line == r.plug.off || line == r.plug.askState {
		r.say(r.plug.state(r)...)
	}
	if line == r.plug.askPower {
		r.answering = true
		r.tell(r.meter.Ask(r.now))
		r.answering = false
	}
}

func (r *rig) settle() {
	for {
		if r.core.UntilWork() == 0 {
			r.core.Advance()
		} else if out, ok := r.core.NextCommand(); ok {
			r.deliver(out.Message)
		} else if r.core.BeginCommit() != nil {
			r.core.EndCommit(nil)
		} else {
			break
		}
	}
	if is := r.core.HeaterAlerts("h"); is != r.alerts {
		r.alerted(r.alerts, is)
		r.alerts = is
	}
}

// runUntil goes from one event of the core, the thermostat or the meter to the next.
func (r *rig) runUntil(end time.Duration) {
	for r.now < end {
		r.meter.Load(r.now, r.tank.Power())
		if r.stepped != nil {
			r.stepped()
		}
		step := max(0, min(end-r.now, r.core.UntilWork(), r.tank.Next(), r.meter.Next()-r.now))
		if r.tank.Heating() {
			r.heatedAt = r.now + step
		}
		r.tank.Pass(step)
		r.now += step
		r.core.SetTime(clock.Now{Wall: r.start.Add(r.now), Elapsed: r.now})
		if watts, due := r.meter.Report(r.now); due {
			r.tell(watts)
		}
		r.settle()
	}
}

func (r *rig) why() api.Explanation {
	device, _ := r.core.Device("h")
	return device.Why
}
