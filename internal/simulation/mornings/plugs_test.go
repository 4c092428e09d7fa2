package mornings

import (
	"fmt"
	"strings"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/simtank"
)

// kind is a make of plug: its profile, its meter, and its messages. {t} is its topic.
type kind struct {
	profile        devices.ProfileName
	topic          string // {t} is its id
	habit          *simtank.Habit
	online, state  [2]string // topic and payload; {s} is the state
	on, off        string
	power          [2]string // {w} is the power
	powerWithState bool      // its answers also give its power
}

func tasmota(habit *simtank.Habit) kind {
	return kind{
		profile: "tasmota", topic: "{t}", habit: habit, on: "ON", off: "OFF", online: [2]string{"tele/{t}/LWT", "Online"},
		state: [2]string{"stat/{t}/POWER", "{s}"}, power: [2]string{"tele/{t}/SENSOR", `{"ENERGY":{"Power":{w}}}`},
	}
}

var kinds = []kind{
	tasmota(&simtank.TasmotaDelta),
	tasmota(&simtank.Tasmota),
	{
		profile: "shelly1", topic: "shellies/{t}", habit: &simtank.Shelly1, on: "on", off: "off", online: [2]string{"{t}/online", "true"},
		state: [2]string{"{t}/relay/0", "{s}"}, power: [2]string{"{t}/relay/0/power", "{w}"},
	},
	{
		profile: "shelly2", topic: "{t}", habit: &simtank.Shelly2, on: "true", off: "false", online: [2]string{"{t}/online", "true"}, powerWithState: true,
		state: [2]string{"{t}/status/switch:0", `{"output":{s},"apower":{w}}`}, power: [2]string{"{t}/events/rpc", `{"params":{"switch:0":{"apower":{w}}}}`},
	},
	{
		profile: "zigbee2mqtt", topic: "zigbee2mqtt/{t}", habit: &simtank.Zigbee, on: "ON", off: "OFF", online: [2]string{"{t}/availability", "online"}, powerWithState: true,
		state: [2]string{"{t}", `{"state":"{s}","power":{w}}`}, power: [2]string{"{t}", `{"state":"{s}","power":{w}}`},
	},
	{
		profile: "esphome", topic: "{t}/switch/relay", habit: &simtank.ESPHome, on: "ON", off: "OFF", online: [2]string{"{id}/status", "online"},
		state: [2]string{"{t}/state", "{s}"}, power: [2]string{"{id}/sensor/power/state", "{w}"},
	},
}

var unmetered = tasmota(nil)

func (h *heater) topic() string { return strings.ReplaceAll(h.kind.topic, "{t}", h.id) }

func (h *heater) fill(message [2]string, watts float64) (topic string, payload []byte) {
	state := h.kind.off
	if h.tank.On {
		state = h.kind.on
	}
	fill := func(text string) string {
		for _, pair := range [...][2]string{{"{t}", h.topic()}, {"{id}", h.id}, {"{s}", state}, {"{w}", fmt.Sprint(watts)}} {
			text = strings.ReplaceAll(text, pair[0], pair[1])
		}
		return text
	}
	return fill(message[0]), []byte(fill(message[1]))
}
