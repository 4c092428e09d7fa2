package gateway

// Core lets a test that turns the clock by hand drive the gateway's core. It holds no lock, and so has none to give up.
func (g *Gateway) Core() *Core {
	g.core.clock.Others = nil
	return g.core
}

// Timers is the number of devices that have a timer on the wheel.
func (c *Core) Timers() (n int) {
	for _, u := range c.units.all {
		if c.timers.Cancel(u.timer) {
			n++
			c.update(u)
		}
	}
	return n
}

// HasCommands says that something is due on the devices' broker.
func (c *Core) HasCommands() bool { return c.hasCommands() }
