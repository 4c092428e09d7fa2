package gateway

import (
	"iter"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/gateway/internal/alerts"
	"github.com/tapwheel/tapwheel/gateway/internal/heating"
	"github.com/tapwheel/tapwheel/gateway/internal/journal"
	"github.com/tapwheel/tapwheel/gateway/internal/upkeep"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/wheel"
)

// unit is one switch that the gateway drives: a device, or a release that a
// deleted or moved device left behind, kept until it is known to be off.
type unit struct {
	store.Device // changes only when a commit ends
	memory       store.Memory
	relay        devices.Relay
	profile      *devices.Profile // nil if it cannot be spoken to
	meter        *devices.Meter   // nil until it gives a reading
	upkeep       *upkeep.Plug     // nil until it has a timer or settings to see to
	health       *monitor         // nil until there is something to judge
	turn         *turn            // nil unless it waits for its circuit
	heater       *heating.Heater  // nil unless its warm-up or its load matters

	tally journal.Tally
	heard clock.Instant // when it last gave its state; 0 if it has not
	// offSince is when the rules turned it off, while a press from before then may yet come to light; else 0.
	offSince clock.Instant
	edge     clock.Instant // when its wanted state may next change, or with onEdge when it did

	stamp  stamp
	timer  wheel.Handle
	shown  uint64 // hash of the status last published
	index  int32  // in units.all
	place  int32  // among its node's units
	seq    devices.Sequence
	alerts alerts.Set
	queues queueMark
	rule   devices.ReasonCode
	listed devices.Presence // by its bridge's list, once that has had its name
	// recorded is the last command or press in the history, and awaited says that its confirmation is not there.
	recorded   devices.State
	awaited    bool
	onEdge     bool // a timed change awaits its command
	advertised bool // this connection has carried its advert, with its present name
	unshown    bool // a republish has yet to give its status
	loaded     bool // it comes from an earlier run, and has had neither a decision on a trusted clock nor a command
	released   bool
	gone       bool
}

func (u *unit) reason() devices.Reason { return u.rule.Reason() }

func (u *unit) row() *store.DeviceRow { return &store.DeviceRow{Device: u.Device, Memory: u.memory} }

func (u *unit) release() *store.Release {
	return &store.Release{Device: u.ID, Address: u.Address, Since: u.memory.ReleaseSince, Timed: u.memory.Timed, Off: !u.relay.Owed()}
}

// units is every unit. It is how the catalog sees devices.
type units struct {
	all     []*unit
	byID    map[devices.ID]*unit
	byTopic topicIndex // holds releases too
	// seconds has the devices that a start has put on another's command topic.
	seconds map[string][]*unit
}

func newUnits(room int) units {
	return units{byID: make(map[devices.ID]*unit, room), byTopic: make(topicIndex, room), seconds: map[string][]*unit{}}
}

func (t *units) Row(id devices.ID) *store.DeviceRow {
	if u := t.byID[id]; u != nil {
		return u.row()
	}
	return nil
}

func (t *units) At(topic string) (*store.DeviceRow, *store.Release) {
	switch u := t.byTopic.at(topic); {
	case u == nil:
		return nil, nil
	case u.released:
		return nil, u.release()
	default:
		return u.row(), nil
	}
}

func (t *units) Seconds(topic string) (ids []devices.ID) {
	for _, u := range t.seconds[topic] {
		ids = append(ids, u.ID)
	}
	return ids
}

func (t *units) Mute(id devices.ID) bool { return t.byID[id] != nil && t.byID[id].profile == nil }

func (t *units) Count() (devices, releases int) { return len(t.byID), len(t.all) - len(t.byID) }

func (t *units) All() iter.Seq[*store.Device] {
	return func(yield func(*store.Device) bool) {
		for _, u := range t.all {
			if !u.released && !yield(&u.Device) {
				return
			}
		}
	}
}

func (c *Core) add(u *unit) {
	u.index = int32(len(c.units.all))
	c.units.all = append(c.units.all, u)
	c.route(u)
	if !u.released {
		c.units.byID[u.ID] = u
		c.catalog.Move(nil, &u.Device)
	}
}

// remove drops a unit. Queues skip it when they reach it.
func (c *Core) remove(u *unit) {
	// The sweep runs downwards, so the unit moved here is never missed.
	last := c.units.all[len(c.units.all)-1]
	last.index, c.units.all[u.index] = u.index, last
	c.units.all = c.units.all[:len(c.units.all)-1]

	c.unroute(u)
	if !u.released {
		delete(c.units.byID, u.ID)
		c.catalog.Move(&u.Device, nil)
		c.journal.Leave(u.subject(c.deviceLinkUp))
		c.heating.Forget(u.ID, u.heater)
	}
	for _, w := range watches {
		if u.alerts&w.set != 0 {
			c.alerts.Clear(c.alertOn(u, w.kind))
		}
	}
	c.timers.Cancel(u.timer)
	u.gone = true
}

type queueMark uint8

const (
	inCommands queueMark = 1 << iota
	inRetries
	inStatuses
	inRepeats
	inUnsaved
	inChores
	inTimed
	inAsks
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
		if len(q.units) == 0 {
			q.units = nil // or it would keep the room that a burst took
		}
		if !u.gone {
			return u
		}
	}
	return nil
}
