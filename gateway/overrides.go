package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
)

// isTimed says that the clock can tell when an override starts and ends: it is
// trusted, or is the very one on which the override was made.
func (c *Core) isTimed(o *store.Override) bool { return c.trust.trusted || o.Provisional }

func (c *Core) byOverride(u *unit, t time.Time) decision {
	switch o := u.memory.Override; {
	case o == nil, o.State == devices.On && !c.isTimed(o), !t.Before(o.Until):
		return decision{}
	case t.Before(o.From):
		return decision{recheck: o.From}
	default:
		return decision{o.State, devices.ReasonOverride, o.Until}
	}
}

// tendOverride drops an override that has ended.
func (c *Core) tendOverride(u *unit) {
	if memory := u.memory; memory.Override != nil && c.isTimed(memory.Override) && !c.now.Wall.Before(memory.Override.Until) {
		memory.Override = nil
		c.remember(u, memory)
	}
}

// retimeProvisional changes the overrides that were made on an untrusted clock,
// those on their way to the disk included.
func (c *Core) retimeProvisional(change func(store.Override) *store.Override) {
	for _, u := range c.units {
		if memory := u.memory; memory.Override != nil && memory.Override.Provisional {
			memory.Override = change(*memory.Override)
			c.remember(u, memory)
		}
	}
	if d := c.writes.draft; d != nil {
		for id, o := range d.overrides {
			if o != nil && o.Provisional {
				d.overrides[id] = change(*o)
			}
		}
	}
}

func shiftedBy(by time.Duration) func(store.Override) *store.Override {
	return func(o store.Override) *store.Override {
		o.From, o.Until = o.From.Add(by), o.Until.Add(by)
		return &o
	}
}

func settled(o store.Override) *store.Override {
	o.Provisional = false
	return &o
}

// restarted drops an on, since its times may mean nothing on the next clock.
func restarted(o store.Override) *store.Override {
	if o.State == devices.On {
		return nil
	}
	return settled(o)
}
