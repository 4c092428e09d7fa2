package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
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
	memory.Hold = nil
	c.remember(u, memory)
	now := c.now.Wall
	beneath := c.decide(u, now, false).state
	if beneath == state || beneath == devices.None {
		u.relay.SetOwed(beneath == devices.On)
		return
	}
	memory.Hold, u.freshHold = &store.Hold{State: state, Since: now}, !c.trust.trusted
	if state == devices.On {
		memory.Hold.Until = earliest(c.nextScheduled(u, devices.None), now.Add(c.settings.Policy.Hold).Truncate(time.Second))
	}
	c.remember(u, memory)
}

// nextScheduled gives the schedule's next edge to a state, or for None its
// next edge of either kind. It is zero if there is none, or no clock to tell by.
func (c *Core) nextScheduled(u *unit, state devices.State) time.Time {
	if !c.isScheduled(&u.Device) || !c.trust.trusted {
		return time.Time{}
	}
	timetable := c.timetableOf(&u.Device)
	on, edge := timetable.At(c.now.Wall)
	if state == devices.StateOf(on) && !edge.IsZero() {
		_, edge = timetable.At(edge)
	}
	return edge
}

// tendHold drops a hold that has ended, and keeps an off's end on the next on
// edge as schedules change.
func (c *Core) tendHold(u *unit) {
	hold, now := u.memory.Hold, c.now.Wall
	if hold == nil || (!c.trust.trusted && !u.freshHold) {
		return
	}
	memory := u.memory
	switch {
	case !hold.Until.IsZero() && !now.Before(hold.Until):
		memory.Hold = nil
	case hold.State == devices.On:
		if hold.Until.Sub(now) > c.settings.Policy.Hold+time.Minute {
			memory.Hold = nil // the clock has gone back, which must not prolong it
		}
	default:
		if until := c.nextScheduled(u, devices.On); !until.Equal(hold.Until) {
			memory.Hold = &store.Hold{State: hold.State, Since: hold.Since, Until: until}
		}
	}
	c.remember(u, memory)
}

func (c *Core) byButton(u *unit, t time.Time) decision {
	hold := u.memory.Hold
	switch {
	case hold == nil:
		return decision{}
	case !c.trust.trusted && !u.freshHold:
		if hold.State == devices.On {
			return decision{}
		}
		return decision{state: devices.Off, reason: devices.ReasonButton}
	case !hold.Until.IsZero() && !t.Before(hold.Until):
		return decision{}
	}
	return decision{hold.State, devices.ReasonButton, hold.Until}
}
