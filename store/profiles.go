package store

import (
	"strings"

	"github.com/tapwheel/tapwheel/devices"
)

// Profile is a profile as devices were last spoken to by it. It outlives a
// change of the configuration, so that an off can follow an on to the old topic.
type Profile devices.Edition

// Plug names the relay that an address reached.
func (p *Profile) Plug(a devices.Address) string { return p.Spec.Plug(p.Prefix, a) }

func (p *Profile) destination(a devices.Address) string {
	if p == nil {
		return ""
	}
	return p.Spec.Destination(p.Prefix, a)
}

// retiredMark is in no configured name.
const retiredMark = "#"

// ConfiguredName gives the name that a profile had in the configuration, and whether it is retired.
func ConfiguredName(stored devices.ProfileName) (name devices.ProfileName, retired bool) {
	before, _, retired := strings.Cut(string(stored), retiredMark)
	return devices.ProfileName(before), retired
}

// UsualName gives the name under which the plug of a stored profile's channel is known. Another profile's
// twins do not speak for a later channel, nor for a retired first one, whose off must go where its on went.
func UsualName(twins devices.Aliases, profile devices.ProfileName, channel devices.Channel, plug string) string {
	if _, retired := ConfiguredName(profile); channel > 1 || channel == 1 && retired {
		return plug
	}
	return twins.Usual(plug)
}

// twinsOf relates the twins of the profiles that are not retired.
func twinsOf(profiles map[devices.ProfileName]*Profile) devices.Aliases {
	editions := map[devices.ProfileName]devices.Edition{}
	for name, profile := range profiles {
		if _, retired := ConfiguredName(name); !retired {
			editions[name] = devices.Edition(*profile)
		}
	}
	return devices.TwinsOf(editions)
}

// Retirement is a profile that lives on under another name, for the plugs that its successor does not reach.
type Retirement struct {
	Name   devices.ProfileName
	Record *Profile

	former, successor *Profile
}

// Retire gives nil if the successor, which may be nil, reaches every plug that the former did.
func Retire(name devices.ProfileName, former, successor *Profile) *Retirement {
	if successor != nil && successor.Spec.Reaches(successor.Prefix, former.Spec, former.Prefix) {
		return nil
	}
	record, anyPlug := *former, devices.Address{Topic: "+"}
	if c := former.Spec.Channels; c != nil && c.CommandTopic != "" && successor != nil && successor.Plug(anyPlug) == former.Plug(anyPlug) {
		record.Spec.CommandTopic = c.CommandTopic // or the channels' old plugs would have the names of their new ones
	}
	return &Retirement{name + retiredMark + devices.ProfileName(record.Plug(anyPlug)), &record, former, successor}
}

// Left gives the address of the plug that an address no longer reaches, if there is one. r may be nil.
func (r *Retirement) Left(a devices.Address) (devices.Address, bool) {
	if r == nil || r.former.destination(a) == "" || r.former.destination(a) == r.successor.destination(a) {
		return a, false
	}
	a.Profile = r.Name
	return a, true
}
