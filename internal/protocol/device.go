package protocol

import "github.com/tapwheel/tapwheel/devices"

const deviceRemedy = `the device's id, such as "lobby-1"`

func readDeviceID(v value) devices.ID {
	id := v.textOrDigits()
	if err := devices.CheckName(id); err != nil {
		v.fail("%v", err)
	}
	return devices.ID(id)
}
