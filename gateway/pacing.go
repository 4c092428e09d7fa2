package gateway

import (
	"cmp"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/wheel"
)

// defaultCircuit, if it is configured, has every device that names none.
const defaultCircuit devices.CircuitName = "default"

// circuit exists while devices wait on it, or one has just started.
type circuit struct {
	devices.Circuit[*turn]
	name  devices.CircuitName
	ready bool // it is in Core.readyCircuits
	timer wheel.Handle
}

// turn is a unit's place in a line. One that its unit has let go of is skipped.
type turn struct {
	unit     *unit
	circuit  *circuit
	line     devices.Line
	estimate instant
}

func (k *circuit) ring(c *Core) {
	if !k.ready {
		k.ready, c.readyCircuits = true, append(c.readyCircuits, k)
	}
}

// circuitOf names the circuit that a unit's next command must wait for, if any.
func (c *Core) circuitOf(u *unit) (name devices.CircuitName, waits bool) {
	if u.relay.Wanted() != devices.On || u.relay.KnownOn() {
		return "", false
	}
	_, hasDefault := c.settings.Staggers[defaultCircuit]
	return cmp.Or(u.Circuit, defaultCircuit), u.Circuit != "" || hasDefault
}

func (c *Core) staggerOf(name devices.CircuitName) time.Duration {
	return cmp.Or(c.settings.Staggers[name], devices.DefaultStagger)
}

// enqueue puts a unit whose command is due where it must wait.
func (c *Core) enqueue(u *unit) {
	name, waits := c.circuitOf(u)
	if !waits || !c.deviceLinkUp {
		if u.turn = nil; u.relay.Attempts() > 0 {
			c.retries.push(u)
		} else {
			c.commands.push(u)
		}
		return
	}
	u.onEdge = false // to wait its turn is not to be late
	line := devices.FirstLine
	if u.relay.Attempts() > 0 || u.relay.Presence() == devices.Offline {
		line = devices.RetryLine
	}
	if u.turn != nil && u.turn.circuit.name == name && u.turn.line == line {
		return
	}
	k := c.circuits[name]
	if k == nil {
		k = &circuit{name: name}
		k.Stagger = c.staggerOf(name)
		k.Started(0) // the last run may have switched one on as it ended
		c.circuits[name] = k
	}
	u.turn = &turn{unit: u, circuit: k, line: line}
	if u.turn.estimate = k.Join(c.uptime, line, u.turn); c.uptime >= k.FreeAt {
		k.ring(c)
	} else {
		c.arm(&k.timer, k, k.FreeAt)
	}
}

// nextPaced gives a unit that may be switched on now, and takes it as started.
func (c *Core) nextPaced() (*unit, time.Time) {
	for len(c.readyCircuits) > 0 {
		k := c.readyCircuits[0]
		t, ok := k.Next(c.uptime)
		if !ok {
			k.ready, c.readyCircuits = false, c.readyCircuits[1:]
			if c.uptime >= k.FreeAt {
				c.wheel.Cancel(k.timer)
				delete(c.circuits, k.name)
			}
			continue
		}
		u := t.unit
		if until := c.look(u); !u.gone && u.turn == t {
			k.Started(c.uptime)
			c.arm(&k.timer, k, k.FreeAt)
			u.turn = nil
			return u, until
		}
	}
	return nil, time.Time{}
}

// startOf estimates when a device that is waiting will be switched on.
func (c *Core) startOf(u *unit) *time.Time {
	at, due := u.relay.NextTry()
	switch {
	case u.turn != nil:
		at = u.turn.estimate
	case !due || u.relay.Wanted() != devices.On || u.relay.Attempts() > 0 || at <= c.uptime:
		return nil
	}
	return new(c.shownTime(u, c.wallOf(at)))
}
