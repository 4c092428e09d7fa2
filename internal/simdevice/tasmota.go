package simdevice

import (
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/internal/link"
)

// Tasmota is a plug that gives every answer twice. Its topic is such as tasmota_A1B2C3.
func Tasmota(topic string) *Plug { return &Plug{firmware: tasmota{topic}} }

type tasmota struct{ topic string }

func (t tasmota) at(prefix, name string) string { return prefix + "/" + t.topic + "/" + name }
func (t tasmota) filters() []string             { return []string{t.at("cmnd", "#")} }
func (t tasmota) will() link.Message            { return retained(say(t.at("tele", "LWT"), "Offline")) }
func (tasmota) period() time.Duration           { return 5 * time.Minute }

func (t tasmota) greet(h hardware) []link.Message {
	return append([]link.Message{retained(say(t.at("tele", "LWT"), "Online"))}, t.state(h)...)
}

func (t tasmota) read(m link.Message) order {
	if !strings.EqualFold(m.Topic, t.at("cmnd", "POWER")) {
		return unknown
	}
	return map[string]order{"ON": switchOn, "OFF": switchOff, "": tellState}[strings.ToUpper(string(m.Payload))]
}

func (t tasmota) changed(h hardware) []link.Message {
	if h.fault != Overpower {
		return t.state(h)
	}
	warning := say(t.at("stat", "WARNING"), `{"Time":"2026-09-07T07:00:11","MaxPowerReached":2900}`)
	return append([]link.Message{warning, t.sensor(h)}, t.state(h)...)
}

func (t tasmota) state(h hardware) []link.Message {
	return []link.Message{
		say(t.at("stat", "RESULT"), `{"POWER":%q}`, capitals(h.on)),
		say(t.at("stat", "POWER"), "%s", capitals(h.on)),
	}
}

func (t tasmota) unchanged(h hardware, _ order) []link.Message { return t.state(h) }

func (t tasmota) periodic(h hardware) []link.Message {
	return []link.Message{
		say(t.at("tele", "STATE"), `{"Heap":26,"POWER":%q,"Wifi":{"RSSI":80}}`, capitals(h.on)),
		t.sensor(h),
	}
}

func (t tasmota) sensor(h hardware) link.Message {
	return say(t.at("tele", "SENSOR"), `{"ENERGY":{"Total":%.3f,"Power":%.0f,"Voltage":230}}`, h.wattHours/1000, h.watts())
}

func capitals(on bool) string { return either(on, "ON", "OFF") }
