package simdevice

import (
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/internal/link"
)

func expect(t *testing.T, said []link.Message, want ...string) {
	t.Helper()
	var got []string
	for _, m := range said {
		got = append(got, m.Topic+" "+string(m.Payload)+either(m.Retained, " retained", ""))
	}
	if got, want := strings.Join(got, "\n"), strings.Join(want, "\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestTasmotaReportsTwiceAndLosesOneCommand(t *testing.T) {
	p := Tasmota("t")
	p.LoseCommand()
	expect(t, p.Receive(say("cmnd/t/POWER", "")), `stat/t/RESULT {"POWER":"OFF"}`, "stat/t/POWER OFF")
	expect(t, p.Receive(say("cmnd/t/POWER", "ON")))
	expect(t, p.Receive(say("cmnd/t/POWER", "ON")), `stat/t/RESULT {"POWER":"ON"}`, "stat/t/POWER ON")
}

func TestShelly1ReportsWattMinutesEveryHalfMinute(t *testing.T) {
	p := Shelly1("s")
	p.Press()
	expect(t, p.Pass(29*time.Second))
	expect(t, p.Pass(time.Second), "s/relay/0 on retained", "s/relay/0/power 1500.00 retained",
		"s/relay/0/energy 750 retained", "s/overtemperature 0 retained")
}

func TestShelly2IsSilentUntilAskedAndAFaultHoldsItOff(t *testing.T) {
	p := Shelly2("s")
	p.Press()
	p.SetFault(Overheated)
	expect(t, p.Receive(say("s/command/switch:0", "on")))
	expect(t, p.Receive(say("s/command/switch:0", "status_update")),
		`s/status/switch:0 {"id":0,"source":"button","output":false,"errors":["overtemp"],"apower":0.0,"aenergy":{"total":0.000}}`)
}

func TestZigbee2MQTTRepublishesAStateThatIsNoLongerTrue(t *testing.T) {
	p := Zigbee2MQTT("z/p")
	p.Press()
	p.LosePower()
	expect(t, p.Greet(), `z/bridge/state {"state":"online"} retained`, `z/p/availability {"state":"online"} retained`,
		`z/p {"energy":0.00,"linkquality":87,"power":1500,"state":"ON"}`)
	expect(t, p.Receive(say("z/p/get", `{"state":""}`)), `z/p {"energy":0.00,"linkquality":87,"power":0,"state":"OFF"}`)
}

func TestTasmotaRestartsItsTimerAtEachOn(t *testing.T) {
	p := Tasmota("t")
	expect(t, p.Receive(say("cmnd/t/PulseTime1", "160")), `stat/t/RESULT {"PulseTime1":{"Set":160,"Remaining":160}}`)
	p.Pass(50 * time.Second)
	p.Press()
	expect(t, p.Pass(59*time.Second))
	expect(t, p.Pass(time.Second), `stat/t/RESULT {"POWER":"OFF"}`, "stat/t/POWER OFF")
}

func TestESPHomeAnswersOnlyAChange(t *testing.T) {
	p := ESPHome("n/switch/r")
	expect(t, p.Receive(say("n/switch/r/command", "ON")), "n/switch/r/state ON retained")
	expect(t, p.Receive(say("n/switch/r/command", "ON")))
}
