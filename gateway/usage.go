package gateway

import (
	"iter"

	"github.com/tapwheel/tapwheel/gateway/internal/journal"
)

// subject needs a device, not a release.
func (u *unit) subject(linkUp bool) journal.Subject {
	s := journal.Subject{Device: &u.Device, Tally: &u.tally, Meter: u.meter}
	if linkUp {
		s.State = u.relay.Believed()
	}
	return s
}

func (c *Core) subjects(of []*unit) iter.Seq[journal.Subject] {
	return func(yield func(journal.Subject) bool) {
		for _, u := range of {
			if !u.released && !yield(u.subject(c.deviceLinkUp)) {
				return
			}
		}
	}
}

// closeTallies has all usage so far go with the next commit, which it makes due.
func (c *Core) closeTallies() {
	for s := range c.subjects(c.units.all) {
		c.journal.Close(s)
	}
	c.journal.Hurry()
}

// closeSomeTallies does a slice of the hourly round.
func (c *Core) closeSomeTallies() {
	p := &c.plan
	if p.unclosed == 0 && !c.journal.Behind() {
		p.unclosed = len(c.units.all)
	}
	end := min(p.unclosed, len(c.units.all))
	p.unclosed, p.talliesAt = max(0, end-sliceSize), c.clock.Uptime+midnightRest
	for s := range c.subjects(c.units.all[p.unclosed:end]) {
		c.journal.Close(s)
	}
	if p.unclosed == 0 {
		p.talliesAt = c.clock.Uptime + usageEvery
		c.journal.EndRound()
	}
}
