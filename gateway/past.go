package gateway

import (
	"iter"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/internal/journal"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// History gives the latest entries, stored or not, oldest first. For a device
// they include those of the whole site, and of each group while it was a member.
func (g *Gateway) History(query store.HistoryQuery) (all []store.Entry, err error) {
	err = g.HistoryInBatches(query, func(entries []store.Entry) error {
		all = append(all, entries...)
		return nil
	})
	return all, err
}

// HistoryInBatches is History for more entries than should be held at once.
func (g *Gateway) HistoryInBatches(query store.HistoryQuery, take func([]store.Entry) error) error {
	query.Live = live(g, func(c *Core) store.LiveHistory {
		var group devices.GroupName
		if u := c.units.byID[query.Device]; u != nil {
			group = u.Group
		}
		return c.journal.History(query, group)
	})
	zone := g.Now().Location()
	return g.store.History(query, func(entries []store.Entry) error {
		for i := range entries {
			entries[i].At = entries[i].At.In(zone)
		}
		return take(entries)
	})
}

// live pins a read of the store and adds what is unsaved, so that nothing is
// seen twice or missed. On a stuck disk it misses what is being written.
func live[T any](g *Gateway, unsaved func(*Core) T) func(pin func()) T {
	return func(pin func()) (value T) {
		g.betweenCommits(func(bool) {
			pin()
			value = read(g, unsaved)
		})
		return value
	}
}

func (g *Gateway) usage(query store.UsageQuery) ([]store.Usage, error) {
	query.Live = live(g, func(c *Core) []store.Usage {
		of := c.units.all
		if u := c.units.byID[query.Device]; u != nil {
			of = []*unit{u}
		}
		return c.journal.Usage(query, c.subjects(of))
	})
	return g.store.Usage(query)
}

// Usage covers two dates and those between, for the present devices and deleted ones that ran then.
func (g *Gateway) Usage(from, to schedule.Date) (api.Usage, error) {
	rows, err := g.usage(store.UsageQuery{From: from, To: to})
	return journal.Sum(from, to, g.Now(), g.Summaries(), rows), err
}

// Days gives what one device did on two dates and on each between them, up to now.
func (g *Gateway) Days(id devices.ID, from, to schedule.Date) ([]api.DateUse, error) {
	rows, err := g.usage(store.UsageQuery{From: from, To: to, Device: id})
	return journal.ByDate(from, to, g.Now(), rows), err
}

// Flush writes the history and usage that are unsaved, as a backup needs. If
// that fails, the storage alert says so.
func (g *Gateway) Flush() {
	g.betweenCommits(func(idle bool) {
		if idle {
			g.with((*Core).closeTallies)
			g.commit()
		}
	})
}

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
	eachDevice(c, func(u *unit) { c.journal.Close(u.subject(c.deviceLinkUp)) })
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
