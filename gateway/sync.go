package gateway

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tapwheel/tapwheel/gateway/api"
)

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
		if reply.Page == nil {
			yield(reply)
			return
		}
		all := reply.Revisions
		pages := max(1, (len(all)+revisionsPerPage-1)/revisionsPerPage)
		for n := range pages {
			reply.Page = &api.Page{Page: n + 1, Pages: pages, Revisions: all[n*revisionsPerPage : min(len(all), (n+1)*revisionsPerPage)]}
			if !yield(reply) {
				return
			}
		}
	}
}
