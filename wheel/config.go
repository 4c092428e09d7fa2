package wheel

import (
	"cmp"
	"fmt"
	"time"
)

// Defaults for the zero fields of a [Config], and the largest wheel.
const (
	DefaultTick  = time.Millisecond
	DefaultSlots = 4096
	MaxSlots     = 1 << 24
)

// Config sizes a wheel. The zero value is ready to use.
type Config struct {
	// Tick is the resolution: a deadline is rounded up to a multiple of it.
	Tick time.Duration
	// Slots is the number of ticks in one round, from 1 to [MaxSlots]. It need
	// not be a power of two.
	Slots int
	// MaxPending caps the number of pending timers. Zero means no cap.
	MaxPending int
}

// resolve checks c and fills in its defaults.
func (c Config) resolve() (Config, error) {
	switch {
	case c.Tick < 0:
		return c, fmt.Errorf("wheel: Tick is %v; use a positive duration, or 0 for %v", c.Tick, DefaultTick)
	case c.Slots < 0 || c.Slots > MaxSlots:
		return c, fmt.Errorf("wheel: Slots is %d; use 1 to %d, or 0 for %d", c.Slots, MaxSlots, DefaultSlots)
	case c.MaxPending < 0:
		return c, fmt.Errorf("wheel: MaxPending is %d; use a positive cap, or 0 for none", c.MaxPending)
	}
	c.Tick = cmp.Or(c.Tick, DefaultTick)
	c.Slots = cmp.Or(c.Slots, DefaultSlots)
	c.MaxPending = min(cmp.Or(c.MaxPending, maxTimers), maxTimers)
	return c, nil
}
