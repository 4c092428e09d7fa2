package protocol

import (
	"strconv"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
)

// maxDuration keeps a slip of the finger from switching a device off for years.
const maxDuration = 366 * 24 * time.Hour

var overrideStates = map[string]devices.State{"on": devices.On, "off": devices.Off, "auto": devices.None}

func readOverride(o object) gateway.Change {
	o.allow("device", "group", "state", "from", "until", "in", "for")
	var change gateway.SetOverride
	change.Device, change.Group = readTarget(o)
	state := o.need("state", `"on", "off" or "auto"`)
	var known bool
	if change.State, known = overrideStates[strings.ToLower(strings.TrimSpace(state.text()))]; !known {
		state.fail(`%s is not known; write "on", "off" or "auto"`, state.describe())
	}
	if o.parsing.queued && change.State != devices.None {
		o.need("until", "the instant at which it ends, so that an override which waited in a queue cannot act late")
		if in := o.get("in"); in.given() {
			in.fail(`cannot be used over MQTT, where a request may wait; give "from"`)
		}
	}
	o.either("from", "in")
	o.either("until", "for")
	change.From, change.In = o.get("from").instant(), readDuration(o.get("in"))
	change.Until, change.For = o.get("until").instant(), readDuration(o.get("for"))
	return change
}

// readTarget reads the one device or group that a payload names.
func readTarget(o object) (devices.ID, devices.GroupName) {
	o.either("device", "group")
	if group := o.get("group"); group.given() {
		return "", readName[devices.GroupName](group)
	}
	return readDeviceID(o.need("device", deviceRemedy+`, or "group"`)), ""
}

func readDuration(v value) time.Duration {
	if !v.given() {
		return 0
	}
	d, ok := ParseDuration(v.text())
	if !ok {
		v.fail("%s is %s", v.describe(), DurationRemedy)
	}
	return d
}

// DurationRemedy goes with a refusal from ParseDuration.
const DurationRemedy = `not a length of time from 1s to 366d; write one such as "30m", "1h30m" or "3d"`

// ParseDuration reads the length of an override, or the wait before it.
func ParseDuration(text string) (time.Duration, bool) {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	var length time.Duration
	if digits, rest, hasDays := strings.Cut(text, "d"); hasDays {
		days, err := strconv.ParseUint(digits, 10, 9)
		if err != nil {
			return 0, false
		}
		length, text = time.Duration(days)*24*time.Hour, "0h"+rest
	}
	rest, err := time.ParseDuration(text)
	length += rest
	return length, err == nil && length >= time.Second && length <= maxDuration
}
