package gateway

import (
	"iter"
	"slices"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/internal/journal"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// Seq is the number of the last stored change. What is read afterwards is no older.
func (g *Gateway) Seq() int64 { return read(g, func(c *Core) int64 { return c.publisher.feed.Seq() }) }

// Get gives a target's record, in parts if it is long, or nil if it does not exist.
func (g *Gateway) Get(target api.Target) (parts []api.Record) {
	var stored api.Stored
	var status *api.DeviceStatus
	var followed *schedule.Schedule
	g.with(func(c *Core) {
		if u := c.units.byID[target.Device]; u != nil {
			status, followed = new(c.statusOf(u)), c.catalog.ScheduleOf(&u.Device)
		}
		stored = c.catalog.Stored(target)
	})
	if stored.ETag == "" {
		return nil
	}
	for _, part := range stored.Split() {
		record := part.Record()
		record.Status, record.Short = status, api.ShortOf(followed)
		parts = append(parts, record)
	}
	return parts
}

// Targets yields the site, the calendars, the groups and the devices, each in order of name, from a place in that list.
func (g *Gateway) Targets(from api.Target) iter.Seq[api.Target] {
	return func(yield func(api.Target) bool) {
		var first []api.Target
		if from.Site {
			first = append(first, from)
		}
		if from.Device == "" && from.Group == "" {
			for _, name := range sortedFrom(from.Calendar, read(g, func(c *Core) []schedule.CalendarName { return c.catalog.CalendarNames() })) {
				first = append(first, api.Target{Calendar: name})
			}
		}
		if from.Device == "" {
			for _, name := range sortedFrom(from.Group, g.GroupNames()) {
				first = append(first, api.Target{Group: name})
			}
		}
		for _, target := range first {
			if !yield(target) {
				return
			}
		}
		for _, id := range sortedFrom(from.Device, g.deviceIDs()) {
			if !yield(api.Target{Device: id}) {
				return
			}
		}
	}
}

func sortedFrom[T ~string](first T, names []T) []T {
	names = slices.DeleteFunc(names, func(name T) bool { return name < first })
	slices.Sort(names)
	return names
}

// UsageRows gives a page of usage, up to now.
func (g *Gateway) UsageRows(query store.UsageQuery) ([]api.UsageRow, error) {
	now := g.Now()
	// A page that ends before yesterday needs no pass over the devices' open tallies.
	query.Live = live(g, func(c *Core) []store.Usage { return c.journal.Usage(query, c.subjects(nil)) })
	all, err := g.store.Usage(query)
	rows, reaches := journal.Rows(query, now, all), query.To
	if len(rows) == query.Rows {
		reaches = rows[len(rows)-1].Date
	}
	if err != nil || reaches < schedule.DateOf(now, now.Location())-1 {
		return rows, err
	}
	all, err = g.usage(query)
	return journal.Rows(query, g.Now(), all), err
}

// stamp is when a unit's status last changed.
type stamp struct {
	at      uint32 // Unix time
	changed uint16 // folded from its row's
	state   uint16
}

// restamp notes a change of what is wanted, reported or confirmed, of presence, or by a request.
func (u *unit) restamp(c *Core, reasonChanged bool) {
	state := uint16(u.relay.Wanted()) | uint16(u.relay.Reported())<<4 | uint16(u.relay.Presence())<<8
	if c.deviceLinkUp && u.relay.Confirmed() {
		state |= 1 << 12
	}
	changed := uint16(u.Changed ^ u.Changed>>16 ^ u.Changed>>32)
	if reasonChanged || state != u.stamp.state || changed != u.stamp.changed {
		u.stamp = stamp{uint32(c.clock.Wall.Unix()), changed, state}
	}
}

// unasked gives the cause of a change to a device's fault or hold, if there is one.
func unasked(c *Core, before, after store.Memory) (api.Cause, bool) {
	cause := api.Cause{At: c.clock.Local(c.clock.Wall), Verb: api.VerbButton, Source: api.SourceDevice}
	if before.Fault != after.Fault {
		cause.Verb = api.VerbFault
	}
	return cause, before.Fault != after.Fault || before.Hold != after.Hold
}

func (s submission) cause(c *Core) api.Cause {
	return api.Cause{At: c.clock.Local(c.clock.Wall), Verb: s.Verb, Source: s.Source, By: s.Name}
}
