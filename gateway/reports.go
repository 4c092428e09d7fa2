package gateway

import (
	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
)

// hear takes what one message says about a unit.
func (c *Core) hear(u *unit, reading devices.Reading, retained bool) {
	if reading == (devices.Reading{}) {
		return
	}
	if c.look(u); u.gone { // an edge may be due that the wheel has yet to ring
		return
	}
	policy := &c.settings.Policy
	if reading.Bridge != devices.Unannounced {
		u.relay.AnnounceBridge(c.uptime, reading.Bridge, retained, policy)
	}
	if reading.Presence != devices.Unannounced {
		u.relay.Announce(c.uptime, reading.Presence, retained, policy)
	}
	if reading.Fault != "" {
		c.latch(u, reading.Fault)
	}
	if reading.State != devices.None {
		u.heard = max(1, c.uptime)
		report := devices.Report{State: reading.State, Retained: retained, NotAPress: c.cannotBePressed(u), Announces: u.profile.Announces()}
		awaited := !u.relay.Confirmed()
		if u.relay.Report(c.uptime, report, policy) {
			c.pressed(u, reading.State)
		} else if awaited && u.relay.Confirmed() {
			c.confirmed(u)
		}
	}
	c.measure(u, reading, retained)
	c.look(u)
}

// latch keeps a device off until someone unlocks it.
func (c *Core) latch(u *unit, cause string) {
	if u.memory.Fault == nil && !u.orphan {
		memory := u.memory
		memory.Fault = &store.Fault{Since: c.now.Wall, Cause: cause}
		if memory.Hold != nil && c.now.Wall.Sub(memory.Hold.Since).Abs() <= c.settings.Policy.Settle {
			memory.Hold = nil // no press: the plug gave its state before the cause
		}
		c.remember(u, memory)
		c.look(u) // so that the off in the same message is no relapse
	}
}

func (c *Core) measure(u *unit, reading devices.Reading, retained bool) {
	if u.meter == nil && (reading.Power.Known || reading.Energy.Known) {
		u.meter = new(devices.Meter)
	}
	if u.meter != nil {
		u.meter.Take(c.uptime, reading)
	}
	if reading.Power.Value > 0 && !retained {
		u.relay.Heard()
	}
	// A retained counter may be of any age. One that is passed over is caught up with by the next.
	if reading.Energy.Known && !retained && c.trust.trusted && !u.orphan {
		c.countEnergy(u, reading.Energy.Value)
	}
}
