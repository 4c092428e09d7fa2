package protocol

import (
	"github.com/tapwheel/tapwheel/gateway/api"
)

func readLock(o object) api.Change {
	o = o.withDevice()
	o.allow("device", "locked", "note", "expires")
	change := api.SetLock{
		Device:  readDeviceID(o.need("device", deviceRemedy)),
		Locked:  o.need("locked", "json.boolean").boolOr(true),
		Note:    readLabel(o.get("note")),
		Expires: o.get("expires").instant(),
	}
	if !change.Locked && o.parsing.queued {
		o.need("expires", "give.expires")
	}
	return change
}
