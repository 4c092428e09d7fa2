package broker

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

// heard sends every topic, and then an end mark on one that is let through.
func heard(from *mqtttest.Client, in *mqtttest.Inbox, topics []string, end string) (got []string) {
	for _, topic := range topics {
		from.Publish(topic, "sent")
	}
	from.Publish(end, "end")
	for m := in.Next(); m.Payload != "end"; m = in.Next() {
		got = append(got, m.Topic)
	}
	return got
}

func TestSharedLogin(t *testing.T) {
	reports := strings.Fields(`
		stat/a/POWER stat/floor/a/RESULT tele/a/LWT tele/a/SENSOR
		shellies/a/relay/0 shellies/a/relay/0/power shellies/a/online
		a/status/switch:0 school/floor/a/events/rpc
		zigbee2mqtt/a zigbee2mqtt/floor/a zigbee2mqtt/a/availability zigbee2mqtt/bridge/state
		a/switch/relay/state a/status a/sensor/power/state
		stat/a/POWER2 tele/a/INFO3 shellies/a/relay/1 a/status/switch:3 a/tapwheel1/rpc a/sensor/power_2/state
		obk/1/get obk/connected obk/power/get obk/1/timer/get
		acme/a acme/floor/a tapwheel/old/devices/a/state`)
	commands := strings.Fields(`
		cmnd/a/POWER cmnd/a/POWER1 cmnd/a/Backlog cmnd/tasmotas/POWER cmnd/a/relay/0/power
		shellies/a/relay/0/command shellies/command a/command/switch:0 a/command/state
		zigbee2mqtt/a/set zigbee2mqtt/floor/a/set zigbee2mqtt/a/set/state
		cmnd/a/PulseTime1 cmnd/a/PowerOnState shellies/a/relay/1/command a/command/switch:1 floor/a/rpc zigbee2mqtt/rpc obk/1/set cmnd/obk/backlog acme/a/timer
		a/switch/relay/command acme/a/do acme/floor/a/do acme/a/do/state tapwheel/old/devices/a/command`)
	others := strings.Fields(`a/rpc zigbee2mqtt/bridge/request/restart door/open tapwheel/old/status`)

	o := options(map[string]Login{"any": {}})
	o.Profiles = profilesWith(map[string]devices.Spec{"acme": {
		CommandTopic: "acme/{topic}/do", On: "1", Off: "0",
		Reads: map[string]devices.ReadSpec{"state": {Topics: []string{"acme/{topic}"}, On: []string{"1"}, Off: []string{"0"}, Timer: "left"}},
		Timer: &devices.TimerSpec{Topic: "acme/{topic}/timer", Set: "{seconds}", Clear: "0"},
	}})
	b := start(t, o)
	gateway, plug := connectGateway(t, b), mqtttest.ConnectAs(t, b.URL(), as("any"))
	if diff := cmp.Diff(reports, heard(plug, gateway.Subscribe("#"), slices.Concat(reports, commands, others), reports[0])); diff != "" {
		t.Errorf("writes (-want +got):\n%s", diff)
	}

	for filter, want := range map[string]string{
		"cmnd/a/#": "cmnd/a/POWER", "cmnd/tasmotas/#": "cmnd/tasmotas/POWER", "zigbee2mqtt/#": "zigbee2mqtt/a/set", "acme/a/#": "acme/a/do",
		"shellies/a/relay/0/command": "shellies/a/relay/0/command", "a/command/switch:0": "a/command/switch:0",
		"a/rpc": "a/rpc", "floor/a/rpc": "floor/a/rpc", "a/command/switch:1": "a/command/switch:1", "shellies/a/relay/1/command": "shellies/a/relay/1/command",
		"obk/+/set": "obk/1/set", "obk/+/get": "obk/1/get", "cmnd/obk/+": "cmnd/obk/backlog",
		"a/switch/relay/command": "a/switch/relay/command", "tapwheel/old/devices/#": "tapwheel/old/devices/a/command",
	} {
		in := mqtttest.ConnectAs(t, b.URL(), as("any")).Subscribe(filter)
		if got := heard(gateway, in, []string{"tapwheel/old/devices/a/state", "zigbee2mqtt/a/online", want}, want); !slices.Equal(got, []string{want}) {
			t.Errorf("%s gave %q", filter, got)
		}
	}
	for _, filter := range []string{"#", "+/#", "+/+/+", "stat/#", "tele/a/LWT", "a/status/switch:0", "a/events/rpc", "a/tapwheel1/rpc", "a/#", "door/open", "tapwheel/#"} {
		if _, granted := plug.TrySubscribe(filter); granted {
			t.Errorf("%s was granted", filter)
		}
	}
}

func TestNativeLoginAnswersUnderAFormerGatewayID(t *testing.T) {
	b := start(t, options(map[string]Login{"a": {Device: "a"}}))
	gateway, device := connectGateway(t, b), mqtttest.ConnectAs(t, b.URL(), as("a"))
	const command, state = "tapwheel/old/devices/a/command", "tapwheel/old/devices/a/state"
	commands := device.Subscribe(command)
	gateway.Publish(command, "off")
	commands.Next()
	got := heard(device, gateway.Subscribe("#"), []string{command, "tapwheel/old/devices/b/state", state}, state)
	if !slices.Equal(got, []string{state}) {
		t.Errorf("it published %q", got)
	}
}
