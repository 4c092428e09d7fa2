package gateway

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// Every read gives values as of one commit, unless it says otherwise, which the caller may keep. Schedules, calendars and profiles in them must not be changed.

func find[K, T any](g *Gateway, key K, f func(*Core, K) (T, bool)) (value T, exists bool) {
	g.with(func(c *Core) { value, exists = f(c, key) })
	return value, exists
}

// Now is the present, in the gateway's zone.
func (g *Gateway) Now() time.Time {
	return read(g, func(c *Core) time.Time { return c.clock.Wall.In(c.settings.Zone) })
}

// Site describes the gateway, with at most so many alerts.
func (g *Gateway) Site(maxAlerts int) api.Site {
	return read(g, func(c *Core) api.Site { return c.Site(maxAlerts) })
}

// Status describes the gateway, with up to 1,000 alerts.
func (g *Gateway) Status() api.Status { return g.Site(1000).Status }

// DeviceStatus describes one device, if it exists.
func (g *Gateway) DeviceStatus(id devices.ID) (api.DeviceStatus, bool) {
	return find(g, id, (*Core).DeviceStatus)
}

// Device describes one device in full, if it exists.
func (g *Gateway) Device(id devices.ID) (api.Device, bool) { return find(g, id, (*Core).Device) }

// Group describes one group, if it has a member or a schedule.
func (g *Gateway) Group(name devices.GroupName) (api.Group, bool) {
	return find(g, name, (*Core).Group)
}

// GroupNames lists those groups, in order.
func (g *Gateway) GroupNames() []devices.GroupName {
	return read(g, func(c *Core) []devices.GroupName { return c.catalog.GroupNames() })
}

// Calendars describes the calendars of some names, or with none all, in order of name.
func (g *Gateway) Calendars(names ...schedule.CalendarName) []api.Calendar {
	return read(g, func(c *Core) []api.Calendar { return c.Calendars(names...) })
}

// WouldFollow fills in the defaults of a schedule, which may be nil, for a member of a group.
func (g *Gateway) WouldFollow(s *schedule.Schedule, group devices.GroupName) api.Followed {
	return read(g, func(c *Core) api.Followed { return c.catalog.WouldFollow(s, group) })
}

// Review finds every refusal and warning that changes would meet as one request, and applies none.
func (g *Gateway) Review(changes []api.Change) api.Review {
	return read(g, func(c *Core) api.Review { return c.catalog.Review(changes) })
}

// RetiredProfiles gives the former profiles that are kept for an owed off, or for a plug that is kept off.
func (g *Gateway) RetiredProfiles() devices.Profiles {
	return read(g, func(c *Core) devices.Profiles { return c.catalog.Retired() })
}

// Records gives what requests have said about every device and group.
func (g *Gateway) Records() api.Records {
	records := read(g, func(c *Core) api.Records {
		r := api.Records{Devices: make([]store.Device, 0, len(c.units.byID)), Groups: c.catalog.GroupSchedules(), Profiles: c.settings.Profiles, Memories: map[devices.ID]store.Memory{}}
		eachDevice(c, func(u *unit) {
			r.Devices = append(r.Devices, u.Device)
			if u.memory != (store.Memory{}) {
				r.Memories[u.ID] = u.memory
			}
		})
		return r
	})
	slices.SortFunc(records.Devices, func(a, b store.Device) int { return cmp.Compare(a.ID, b.ID) })
	return records
}

// Statuses describes every device, in order of id. It works in slices, and leaves out devices that have gone meanwhile.
func (g *Gateway) Statuses() []api.DeviceStatus {
	ids := g.deviceIDs()
	slices.Sort(ids)
	all := make([]api.DeviceStatus, 0, len(ids))
	for chunk := range slices.Chunk(ids, sliceSize) {
		g.with(func(c *Core) {
			for _, id := range chunk {
				c.clock.GiveWay()
				if status, exists := c.DeviceStatus(id); exists {
					all = append(all, status)
				}
			}
		})
	}
	return all
}

// Summaries yields every device, in no order. Each value lasts only until the next.
// It works in slices, and leaves out devices that have come or gone meanwhile.
func (g *Gateway) Summaries() iter.Seq[*api.Summary] {
	return func(yield func(*api.Summary) bool) {
		some := make([]api.Summary, 0, sliceSize)
		for units := range slices.Chunk(read(g, func(c *Core) []*unit { return slices.Clone(c.units.all) }), sliceSize) {
			some = some[:0]
			g.with(func(c *Core) {
				for _, u := range units {
					if u.gone && !u.released {
						u = c.units.byID[u.ID] // it may have moved to another plug
					}
					if u != nil && !u.released {
						some = append(some, u.summary(c.deviceLinkUp))
					}
				}
			})
			for i := range some {
				if !yield(&some[i]) {
					return
				}
			}
		}
	}
}

func (g *Gateway) deviceIDs() []devices.ID {
	return read(g, func(c *Core) []devices.ID {
		return slices.AppendSeq(make([]devices.ID, 0, len(c.units.byID)), maps.Keys(c.units.byID))
	})
}

// eachDevice gives way to timers as it goes. They change no device's row, but may remove releases.
func eachDevice(c *Core, visit func(*unit)) {
	for _, u := range slices.Clone(c.units.all) {
		if c.clock.GiveWay(); !u.released {
			visit(u)
		}
	}
}

// Stats gives the counts so far. It takes a pass over every device.
func (g *Gateway) Stats() api.Stats {
	return read(g, func(c *Core) api.Stats {
		stats := c.stats
		stats.Timers, stats.DeviceLinkUp, stats.RequestLinkUp = c.timers.Len(), c.deviceLinkUp, c.publisher.up
		stats.ClockTrusted, stats.Alerts = c.clock.Trusted(), c.alerts.Counts()
		eachDevice(c, func(u *unit) {
			stats.Devices.Add(u.relay.Wanted(), c.deviceLinkUp && u.relay.Confirmed(), u.relay.Presence())
		})
		return stats
	})
}

// OfflineStatus is the status of a gateway that is away: its will.
func (g *Gateway) OfflineStatus() []byte {
	status := g.Site(0)
	return encode(struct {
		ID      string `json:"id"`
		Online  bool   `json:"online"`
		Version string `json:"version"`
	}{ID: status.ID, Version: status.Version})
}

// revisionsPerPage keeps a page under 100 KB even if every id is as long as can be.
const revisionsPerPage = 250

// Whole completes a reply, for a way in that needs no pages.
func (g *Gateway) Whole(reply api.Reply) api.Reply {
	if reply.Verb != api.VerbSync || !reply.OK {
		return reply
	}
	all := read(g, func(c *Core) []api.StoredRevision { return c.catalog.Revisions() })
	slices.SortFunc(all, func(a, b api.StoredRevision) int {
		return cmp.Or(cmp.Compare(a.Verb, b.Verb), cmp.Compare(a.Device, b.Device), cmp.Compare(a.Group, b.Group), cmp.Compare(a.Calendar, b.Calendar))
	})
	reply.Page = &api.Page{Page: 1, Pages: 1, Revisions: all}
	return reply
}

// Pages gives the messages that carry a reply: for sync its pages, and for any
// other verb the reply itself. Pages are made here, not when the request is
// taken, so that a flood of syncs holds one list at a time.
func (g *Gateway) Pages(reply api.Reply) iter.Seq[api.Reply] {
	return func(yield func(api.Reply) bool) {
		reply := g.Whole(reply)
		if reply.Page == nil || len(reply.Revisions) == 0 {
			yield(reply)
			return
		}
		pages := slices.Collect(slices.Chunk(reply.Revisions, revisionsPerPage))
		for n, revisions := range pages {
			reply.Page = &api.Page{Page: n + 1, Pages: len(pages), Revisions: revisions}
			if !yield(reply) {
				return
			}
		}
	}
}
