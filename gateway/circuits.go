package gateway

import (
	"cmp"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/wheel"
)

// circuits holds the units that wait to be switched on one at a time.
type circuits struct {
	settings *Settings
	clock    *clock.Timeline
	timers   timers
	byName   map[devices.CircuitName]*circuit
	ready    []*circuit // whose next turn may have come
}

// circuit exists while devices wait on it, or one has just started.
type circuit struct {
	devices.Circuit[*turn]
	name  devices.CircuitName
	ready bool // it is in circuits.ready
	timer wheel.Handle
}

// turn is a unit's place in a line. One that its unit has let go of is skipped.
type turn struct {
	unit     *unit
	circuit  *circuit
	line     devices.Line
	estimate clock.Instant
}

func (c *circuits) wake(k *circuit) {
	if !k.ready {
		k.ready, c.ready = true, append(c.ready, k)
	}
}

// circuitOf names the circuit that a unit's next command must wait for, if any.
func (c *circuits) circuitOf(u *unit) (name devices.CircuitName, waits bool) {
	if u.relay.Wanted() != devices.On || u.relay.KnownOn() || u.relay.AsksFirst(u.profile) {
		return "", false
	}
	_, hasDefault := c.settings.Staggers[devices.DefaultCircuit]
	return u.Circuit.OrDefault(), u.Circuit != "" || hasDefault
}

func (c *circuits) staggerOf(name devices.CircuitName) time.Duration {
	return cmp.Or(c.settings.Staggers[name], devices.DefaultStagger)
}

// enqueue puts a unit whose command is due where it must wait.
func (c *Core) enqueue(u *unit) {
	name, waits := c.circuits.circuitOf(u)
	if !waits || !c.deviceLinkUp {
		u.turn = nil
		c.sender.push(u)
		return
	}
	c.circuits.join(name, u)
}

func (c *circuits) join(name devices.CircuitName, u *unit) {
	u.onEdge = false // to wait its turn is not to be late
	line := devices.FirstLine
	if u.relay.Attempts() > 0 || u.relay.Presence() == devices.Offline {
		line = devices.RetryLine
	}
	if u.turn != nil && u.turn.circuit.name == name && u.turn.line == line {
		return
	}
	k := c.byName[name]
	if k == nil {
		k = &circuit{name: name}
		k.Stagger = c.staggerOf(name)
		k.Started(0) // the last run may have switched one on as it ended
		c.byName[name] = k
	}
	u.turn = &turn{unit: u, circuit: k, line: line}
	u.turn.estimate = k.Join(c.clock.Uptime, line, u.turn)
	if c.clock.Uptime >= k.FreeAt {
		c.wake(k)
	} else {
		c.timers.arm(&k.timer, k, k.FreeAt)
	}
}

// nextPaced gives a unit that may be switched on now, and takes it as started.
func (c *Core) nextPaced() (*unit, time.Time) {
	for len(c.circuits.ready) > 0 {
		k := c.circuits.ready[0]
		t, ok := k.Next(c.clock.Uptime)
		if !ok {
			k.ready, c.circuits.ready = false, c.circuits.ready[1:]
			if c.clock.Uptime >= k.FreeAt {
				c.timers.Cancel(k.timer)
				delete(c.circuits.byName, k.name)
			}
			continue
		}
		u := t.unit
		if until := c.update(u); !u.gone && u.turn == t {
			k.Started(c.clock.Uptime)
			c.timers.arm(&k.timer, k, k.FreeAt)
			u.turn = nil
			return u, until
		}
	}
	return nil, time.Time{}
}

// startsAt estimates when a device will be switched on, if it is waiting for that.
func (u *unit) startsAt(now clock.Instant) (clock.Instant, bool) {
	if u.turn != nil {
		return u.turn.estimate, true
	}
	at, due := u.relay.NextTry()
	return at, due && u.relay.Wanted() == devices.On && u.relay.Attempts() == 0 && at > now
}

// restagger moves the turns of waiting devices to their circuits' new gaps.
func (c *circuits) restagger(all []*unit) {
	for _, u := range all {
		if t := u.turn; t != nil {
			k, stagger := t.circuit, c.staggerOf(t.circuit.name)
			if stagger != k.Stagger {
				ahead := max(0, t.estimate-k.FreeAt) / k.Stagger
				t.estimate = max(c.clock.Uptime, freeAt(k, stagger)) + ahead*stagger
			}
		}
	}
	for _, name := range sortedKeys(c.byName) {
		if k, stagger := c.byName[name], c.staggerOf(name); stagger != k.Stagger {
			k.FreeAt, k.Stagger = freeAt(k, stagger), stagger
			c.timers.arm(&k.timer, k, k.FreeAt)
		}
	}
}

// freeAt counts another stagger from a circuit's last switch-on.
func freeAt(k *circuit, stagger time.Duration) clock.Instant { return k.FreeAt - k.Stagger + stagger }
