package protocol

import "github.com/tapwheel/tapwheel/gateway"

// Delete is the payload of a delete request, for those who send one.
type Delete struct {
	Device   string `json:"device"`
	Only     string `json:"only,omitempty"`
	Revision *int64 `json:"revision,omitempty"`
}

func readDelete(o object) gateway.Change {
	o.allow("device", "only", "revision")
	return gateway.DeleteDevice{
		Device:       readDeviceID(o.need("device", deviceRemedy)),
		Revision:     o.get("revision").wholeNumber(),
		OnlySchedule: oneOf(o.get("only"), "", "schedule") != "",
	}
}
