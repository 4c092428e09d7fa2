package gateway

import (
	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/wheel"
)

// unit is one switch that the gateway drives: a device, or an orphan that a
// deleted or moved device left behind, kept until it is known to be off.
type unit struct {
	store.Device // changes only when a commit ends
	memory       store.Memory
	relay        devices.Relay
	reason       devices.Reason
	profile      *devices.Profile // nil if it cannot be spoken to
	meter        *devices.Meter   // nil until it gives a reading
	turn         *turn            // nil unless it waits for its circuit

	tally tally
	heard instant // when it last gave its state; 0 if it has not
	edge  instant // when its wanted state may next change, or with onEdge when it did

	timer     wheel.Handle
	shown     uint64 // hash of the status last published
	announced uint64 // hash of the name last announced
	index     int32  // in Core.units
	queues    queueMark
	alerts    uint8 // a bit for each of watches
	// recorded is the last command or press in the history, and awaited says that its confirmation is not there.
	recorded devices.State
	awaited  bool
	onEdge   bool // a timed change awaits its command
	orphan   bool
	gone     bool
}

func (c *Core) add(u *unit) {
	u.index = int32(len(c.units))
	c.units = append(c.units, u)
	c.route(u)
	if !u.orphan {
		c.byID[u.ID] = u
		c.groups.join(u)
		c.calendars.moveUses(nil, u.Schedule)
	}
}

// describeAs gives a unit what requests now say about its device.
func (c *Core) describeAs(u *unit, device store.Device) {
	if u.Watts != device.Watts {
		c.closeTally(u)
	}
	c.calendars.moveUses(u.Schedule, device.Schedule)
	c.groups.leave(u)
	u.Device = device
	c.groups.join(u)
}

// remove drops a unit. Queues skip it when they reach it.
func (c *Core) remove(u *unit) {
	// The sweep runs downwards, so the unit moved here is never missed.
	last := c.units[len(c.units)-1]
	last.index, c.units[u.index] = u.index, last
	c.units = c.units[:len(c.units)-1]

	c.unroute(u)
	if !u.orphan {
		delete(c.byID, u.ID)
		c.groups.leave(u)
		c.calendars.moveUses(u.Schedule, nil)
		c.closeTally(u)
	}
	c.unwatch(u)
	c.wheel.Cancel(u.timer)
	u.gone = true
}

type queueMark uint8

const (
	inCommands queueMark = 1 << iota
	inRetries
	inStatuses
	inUnsaved
)

// unitQueue holds units in order, each once. It holds no payloads, so nothing
// in it can go stale.
type unitQueue struct {
	units []*unit
	mark  queueMark
}

func (q *unitQueue) empty() bool { return len(q.units) == 0 }

func (q *unitQueue) push(u *unit) {
	if u.queues&q.mark == 0 {
		u.queues |= q.mark
		q.units = append(q.units, u)
	}
}

// pop returns nil when the queue is empty.
func (q *unitQueue) pop() *unit {
	for len(q.units) > 0 {
		u := q.units[0]
		q.units[0] = nil
		q.units = q.units[1:]
		u.queues &^= q.mark
		if !u.gone {
			return u
		}
	}
	return nil
}
