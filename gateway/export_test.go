package gateway

// Timers is the number of devices that have a timer on the wheel.
func (c *Core) Timers() (n int) {
	for _, u := range c.units {
		if c.wheel.Cancel(u.timer) {
			n++
			c.look(u)
		}
	}
	return n
}

// Flush queues what [Gateway.Flush] waits for.
func (c *Core) Flush() {
	c.closeTallies()
	c.Submit(Request{}, func(Reply) {})
}
