package protocol

import (
	"strings"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
)

const deviceRemedy = "give.device"

var deviceKeys = func() []string {
	keys := []string{"device", "revision"}
	for _, field := range devices.Fields {
		keys = append(keys, string(field.Key))
	}
	return keys
}()

func readDevice(o object) api.Change {
	o = o.withDevice()
	o.allow(deviceKeys...)
	change := api.SetDevice{Device: readDeviceID(o.need("device", deviceRemedy)), Revision: o.get("revision").wholeNumber(), Details: devices.Patch{}}
	for _, field := range devices.Fields {
		if v := o.get(string(field.Key)); v.given() {
			change.Details[field.Key] = readDetail(v, field)
		}
	}
	return change
}

// readDetail gives the one spelling of a detail.
func readDetail(v value, field devices.Field) string {
	var text string
	switch {
	case field.Number && string(v.raw) != `""`:
		text = v.describe().String() // which only a number survives as one
	case field.Key == devices.KeyName:
		text = readLabel(v)
	default:
		text = v.textOrDigits()
	}
	var details devices.Details
	v.check(field.Set(&details, text))
	return field.Get(&details)
}

func readDeviceID(v value) devices.ID { return readName[devices.ID](v) }

func readName[T ~string](v value) T {
	name := v.textOrDigits()
	v.check(devices.CheckName(name))
	return T(name)
}

func readLabel(v value) string {
	text := strings.TrimSpace(v.textOrDigits())
	v.check(devices.CheckLabel(text))
	return text
}
