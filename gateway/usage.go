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
	// counters go to the disk with the rows that count up to them, so that a
	// restart loses no energy and counts none twice. nil deletes one.
	counters map[devices.ID]*store.Counter
	unclosed int  // units below this index are still to hand in their tally
	waiting  bool // the last round of tallies is unsaved, so the units may as well keep the next
	timer    wheel.Handle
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

// countEnergy takes a live reading of a unit's counter. The first since a start
// is measured from the stored one, which covers the time that the gateway was away.
func (c *Core) countEnergy(u *unit, kWh float64) {
	if stored := c.counters[u.ID]; stored != nil {
		u.meter.Counter = devices.CounterAt(stored.KWh, stored.At)
		delete(c.counters, u.ID)
	}
	u.tally.kWh += float32(u.meter.Counter.Take(c.now.Wall, kWh, u.Watts))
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
	if row, ok := u.usage(); ok {
		c.usage.unsaved = latest(append(c.usage.unsaved, row), MaxDevices)
	}
	if !u.orphan {
		c.handInCounter(u)
	}
	u.tally.on, u.tally.off, u.tally.kWh = 0, 0, 0
}

func (c *Core) handInCounter(u *unit) {
	var counter store.Counter
	if u.meter != nil {
		counter.KWh, counter.At = u.meter.Counter.Counted()
	}
	switch left := c.byID[u.ID] != u; {
	case left && (u.meter != nil || c.counters[u.ID] != nil): // its next plug has another counter
		delete(c.counters, u.ID)
		c.usage.putCounter(u.ID, nil)
	case !counter.At.IsZero():
		c.usage.putCounter(u.ID, new(counter))
	}
}

func (g *usage) putCounter(id devices.ID, counter *store.Counter) {
	if g.counters == nil {
		g.counters = map[devices.ID]*store.Counter{}
	}
	g.counters[id] = counter
}

// usage gives a unit's tally as a row, if there is anything in it.
func (u *unit) usage() (store.Usage, bool) {
	t := &u.tally
	row := store.Usage{Date: t.date, Device: u.ID, Group: u.Group, On: t.on, Off: t.off}
	if u.meter != nil && u.meter.Latest.Energy.Known {
		row.Metered = devices.Amount{Value: float64(t.kWh), Known: true}
	} else if u.Watts > 0 {
		row.Estimated = devices.Amount{Value: t.on.Hours() * float64(u.Watts) / 1000, Known: true}
	}
	return row, !u.orphan && (t.on+t.off > 0 || t.kWh > 0)
}

func (d *draft) addUsage() {
	g := &d.core.usage
	d.batch.Usage, g.unsaved, g.waiting = g.unsaved, nil, false
	d.batch.Counters, g.counters = g.counters, nil
}

func (c *Core) keepUsage(d *draft) {
	c.usage.unsaved = latest(slices.Concat(d.batch.Usage, c.usage.unsaved), MaxDevices)
	c.usage.waiting = len(c.usage.unsaved) > 0
	for id, counter := range d.batch.Counters {
		if _, newer := c.usage.counters[id]; !newer {
			c.usage.putCounter(id, counter)
		}
	}
}

// usage gives the rows that a query asks for, stored or not.
func (g *Gateway) usage(query store.UsageQuery) ([]store.Usage, error) {
	query.Live = func(pin func()) (rows []store.Usage) {
		g.betweenCommits(pin, func(c *Core) { rows = c.unsavedUsage(query) })
		return rows
	}
	return g.store.Usage(query)
}

// unsavedUsage leaves the tallies open, since enough rows would call for a commit.
func (c *Core) unsavedUsage(query store.UsageQuery) []store.Usage {
	units := c.units
	if u := c.byID[query.Device]; u != nil {
		units = []*unit{u}
	}
	var open []store.Usage
	for _, u := range units {
		c.count(u)
		if row, ok := u.usage(); ok {
			open = append(open, row)
		}
	}
	return slices.DeleteFunc(slices.Concat(c.usage.unsaved, open), func(row store.Usage) bool { return !query.Keeps(row) })
}
