package gateway

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/wheel"
)

// usageEvery is how often usage is written, and so the most that a power cut turns into unknown hours.
const usageEvery = time.Hour

// usage collects the units' tallies for the disk.
type usage struct {
	date      schedule.Date
	dateStart instant
	unsaved   []store.Usage
	unclosed  int  // units below this index are still to hand in their tally
	waiting   bool // the last round of tallies is unsaved, so the units may as well keep the next
	timer     wheel.Handle
}

// tally is what a unit has done since it last handed in, all on one date.
type tally struct {
	since   instant // when state was last noted
	on, off time.Duration
	kWh     float32
	date    schedule.Date
	state   devices.State
}

func (g *usage) ring(c *Core) {
	if g.unclosed == 0 && !g.waiting {
		g.unclosed = len(c.units)
	}
	first := max(0, min(g.unclosed, len(c.units))-sliceSize)
	for _, u := range c.units[first:min(g.unclosed, len(c.units))] {
		c.closeTally(u)
	}
	if g.unclosed = first; first > 0 {
		c.arm(&g.timer, g, c.uptime+midnightRest)
	} else {
		g.waiting = len(g.unsaved) > 0
		c.arm(&g.timer, g, c.uptime+usageEvery) // the next record of the clock carries them
	}
}

// count brings a unit's tally up to now. Time counts only while the device's
// own word and the date can both be believed.
func (c *Core) count(u *unit) {
	t, g := &u.tally, &c.usage
	if t.date != g.date {
		t.addUpTo(g.dateStart)
		c.handIn(u)
		t.date = g.date
	}
	t.addUpTo(c.uptime)
	if t.state = devices.None; c.deviceLinkUp && c.trust.trusted {
		t.state = u.relay.Believed()
	}
}

func (t *tally) addUpTo(end instant) {
	switch elapsed := max(0, end-t.since); t.state {
	case devices.On:
		t.on += elapsed
	case devices.Off:
		t.off += elapsed
	case devices.None:
	}
	t.since = max(t.since, end)
}

func (c *Core) closeTally(u *unit) {
	c.count(u)
	c.handIn(u)
}

func (c *Core) closeTallies() {
	for _, u := range c.units {
		c.closeTally(u)
	}
}

func (c *Core) handIn(u *unit) {
	t := &u.tally
	row := store.Usage{Date: t.date, Device: u.ID, Group: u.Group, On: t.on, Off: t.off}
	if u.meter != nil && u.meter.Latest.Energy.Known {
		row.Metered = devices.Amount{Value: float64(t.kWh), Known: true}
	} else if u.Watts > 0 {
		row.Estimated = devices.Amount{Value: t.on.Hours() * float64(u.Watts) / 1000, Known: true}
	}
	if !u.orphan && (t.on+t.off > 0 || t.kWh > 0) {
		c.usage.unsaved = latest(append(c.usage.unsaved, row), MaxDevices)
	}
	t.on, t.off, t.kWh = 0, 0, 0
}

func (d *draft) addUsage() {
	g := &d.core.usage
	d.batch.Usage, g.unsaved, g.waiting = g.unsaved, nil, false
}

func (c *Core) keepUsage(d *draft) {
	c.usage.unsaved = latest(slices.Concat(d.batch.Usage, c.usage.unsaved), MaxDevices)
	c.usage.waiting = len(c.usage.unsaved) > 0
}
