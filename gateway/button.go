package gateway

import (
	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/store"
)

// cannotBePressed covers what the relay cannot see for itself. A device that
// was told when its on ends switches itself off then, by its own clock.
func (c *Core) cannotBePressed(u *unit) bool {
	until := u.relay.Until()
	return u.orphan || u.Lock != nil || u.memory.Fault != nil ||
		(!until.IsZero() && until.Sub(c.now.Wall).Abs() <= c.settings.Policy.Settle)
}

// pressed ends any hold, and starts one unless the other rules agree with the person.
func (c *Core) pressed(u *unit, state devices.State) {
	c.settings.Log.Info("the button was pressed", "device", u.ID, "state", state)
	c.record(store.Entry{Kind: EntryPress, Device: u.ID, State: state})
	u.recorded = state
	memory := u.memory
	var beneath devices.State
	if memory.Hold, beneath = rules.Press(c.facts(u), state, c.now.Wall); memory.Hold == nil {
		u.relay.SetOwed(beneath == devices.On)
	}
	c.remember(u, memory)
}
