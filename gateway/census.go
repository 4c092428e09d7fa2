package gateway

import "github.com/tapwheel/tapwheel/devices"

// Census counts the devices. Each is in one of the first three counts.
type Census struct {
	WantedOn, WantedOff, LeftAlone int
	// Unconfirmed counts those that are wanted on or off, and have not said that they are.
	Unconfirmed int
	Offline     int
}

// Census takes a pass over every device.
func (c *Core) Census() (census Census) {
	byWanted := [...]*int{devices.None: &census.LeftAlone, devices.Off: &census.WantedOff, devices.On: &census.WantedOn}
	for _, u := range c.units {
		if u.orphan {
			continue
		}
		*byWanted[u.relay.Wanted()]++
		if u.relay.Wanted() != devices.None && !c.isConfirmed(u) {
			census.Unconfirmed++
		}
		if u.relay.Presence() == devices.Offline {
			census.Offline++
		}
	}
	return census
}
