package simdevice

import (
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/internal/link"
)

// Tasmota is a plug that gives every answer twice. Its topic is such as tasmota_A1B2C3.
func Tasmota(topic string) *Plug { return &Plug{firmware: tasmota{topic}, period: 5 * time.Minute} }

type tasmota struct{ topic string }

func (t tasmota) at(prefix, name string) string { return prefix + "/" + t.topic + "/" + name }
func (t tasmota) filters() []string             { return []string{t.at("cmnd", "#")} }
func (t tasmota) will() link.Message            { return retained(say(t.at("tele", "LWT"), "Offline")) }

func (t tasmota) greet(h hardware) []link.Message {
	said := []link.Message{retained(say(t.at("tele", "LWT"), "Online"))}
	if h.greeted {
		return said
	}
	said = append(said, say(t.at("tele", "INFO3"), `{"Info3":{"RestartReason":"Power On","BootCount":7}}`))
	return append(said, t.state(h)...)
}

func (t tasmota) configure(m link.Message, h *hardware) []link.Message {
	number, err := strconv.Atoi(string(m.Payload))
	sets, answer := err == nil, `{"Command":"Unknown"}`
	switch strings.ToLower(path.Base(m.Topic)) {
	case "status":
		return []link.Message{say(t.at("stat", "STATUS10"), `{"StatusSNS":%s}`, t.sensor(*h).Payload)}
	case "state":
		answer = fmt.Sprintf(`{"Uptime":"","UptimeSec":%d,"POWER":%q}`, h.uptime/time.Second, capitals(h.on))
	case "pulsetime", "pulsetime1":
		if sets {
			h.timerLength = either(number > 111, time.Duration(number-100)*time.Second, time.Duration(number)*time.Second/10)
			h.startTimer(h.timerLength)
		}
		answer = fmt.Sprintf(`{"PulseTime1":{"Set":%d,"Remaining":%d}}`, pulseTime(h.timerLength), pulseTime(h.timer))
	case "poweronstate":
		if sets {
			h.startsOff, h.quirks = number == 0, h.quirks&^InvertedTimer
		}
		answer = fmt.Sprintf(`{"PowerOnState":%d}`, either(h.quirks&InvertedTimer != 0, 5, either(h.startsOff, 0, 3)))
	case "powerdelta", "powerdelta1":
		h.powerDelta = either(sets, number, h.powerDelta)
		answer = fmt.Sprintf(`{"PowerDelta1":%d}`, h.powerDelta)
	case "setoption0":
		h.forgetsState = either(sets, number == 0, h.forgetsState)
		answer = fmt.Sprintf(`{"SetOption0":%q}`, capitals(!h.forgetsState))
	case "setoption63":
		h.ignoresPin = either(sets, number == 1, h.ignoresPin)
		answer = fmt.Sprintf(`{"SetOption63":%q}`, capitals(h.ignoresPin))
	}
	return []link.Message{say(t.at("stat", "RESULT"), "%s", answer)}
}

// pulseTime is tenths of a second up to 11.1 s, and then seconds plus 100.
func pulseTime(d time.Duration) time.Duration {
	return either(d > 11100*time.Millisecond, d/time.Second+100, d*10/time.Second)
}

func (tasmota) switched(h *hardware, _ link.Message) {
	h.startTimer(either(h.on != (h.quirks&InvertedTimer != 0), h.timerLength, 0))
}

func (t tasmota) read(m link.Message) order {
	if !strings.EqualFold(strings.TrimSuffix(m.Topic, "1"), t.at("cmnd", "POWER")) {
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
	return say(t.at("tele", "SENSOR"), `{"ENERGY":{"Total":%.3f,"Power":%.0f,"Voltage":230},"ANALOG":{"Temperature1":%.1f},"TempUnit":"C"}`,
		h.wattHours/1000, h.watts(), either(h.fault == Overheated, 90.2, 45))
}

func capitals(on bool) string { return either(on, "ON", "OFF") }
