package protocol

import "github.com/tapwheel/tapwheel/gateway"

func readLock(o object) gateway.Change {
	o.allow("device", "locked", "note", "expires")
	change := gateway.SetLock{
		Device:  readDeviceID(o.need("device", deviceRemedy)),
		Locked:  o.need("locked", "true or false").boolOr(true),
		Note:    readLabel(o.get("note")),
		Expires: o.get("expires").instant(),
	}
	if !change.Locked && o.parsing.queued {
		o.need("expires", "an instant a few minutes ahead, so that an unlock which waited in a queue cannot act late")
	}
	return change
}
