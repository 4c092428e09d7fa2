package protocol

import (
	"math"
	"strconv"
	"strings"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
)

const deviceRemedy = "give.device"

func readDevice(o object) api.Change {
	o.allow("device", "revision", "name", "group", "circuit", "profile", "topic", "watts")
	return api.SetDevice{
		Device:   readDeviceID(o.need("device", deviceRemedy)),
		Revision: o.get("revision").wholeNumber(),
		Name:     optional(o.get("name"), readLabel),
		Group:    optional(o.get("group"), readNameOrNone[devices.GroupName]),
		Circuit:  optional(o.get("circuit"), readNameOrNone[devices.CircuitName]),
		Profile:  optional(o.get("profile"), readNameOrNone[devices.ProfileName]),
		Topic:    optional(o.get("topic"), value.textOrDigits),
		Watts:    optional(o.get("watts"), readWatts),
	}
}

func readDeviceID(v value) devices.ID { return readName[devices.ID](v) }

func readName[T ~string](v value) T {
	name := v.textOrDigits()
	if err := devices.CheckName(name); err != nil {
		v.blame(err)
	}
	return T(name)
}

func readNameOrNone[T ~string](v value) T {
	if v.textOrDigits() == "" {
		return ""
	}
	return readName[T](v)
}

func readLabel(v value) string {
	text := strings.TrimSpace(v.textOrDigits())
	if err := devices.CheckLabel(text); err != nil {
		v.blame(err)
	}
	return text
}

func readWatts(v value) int32 {
	watts, err := strconv.ParseFloat(string(v.raw), 64)
	if err != nil || watts < 0 || watts > devices.MaxWatts {
		v.fail("json.watts", devices.MaxWatts, v.describe())
		return 0
	}
	return int32(math.Round(watts))
}
