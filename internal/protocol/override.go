package protocol

import (
	"strconv"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/words"
)

// maxDuration keeps a slip of the finger from switching a device off for years.
const maxDuration = 366 * 24 * time.Hour

var overrideStates = map[string]devices.State{"on": devices.On, "off": devices.Off, "auto": devices.None}

func readOverride(o object) api.Change {
	o = o.withDevice()
	o.allow("device", "group", "state", "from", "until", "in", "for")
	var change api.SetOverride
	change.Device, change.Group = readTarget(o)
	state := o.need("state", "give.state")
	var known bool
	if change.State, known = overrideStates[strings.ToLower(strings.TrimSpace(state.text()))]; !known {
		state.fail("json.state", state.describe())
	}
	if o.parsing.queued && change.State != devices.None {
		o.need("until", "give.until")
		if in := o.get("in"); in.given() {
			in.fail("json.queued_in")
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
	return readDeviceID(o.need("device", "give.target")), ""
}

func readDuration(v value) time.Duration {
	if !v.given() {
		return 0
	}
	d, ok := ParseDuration(v.text())
	if !ok {
		v.fail("json.duration", v.describe(), DurationRemedy)
	}
	return d
}

// DurationRemedy goes with a refusal from ParseDuration.
var DurationRemedy = words.Say("json.duration_remedy")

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
