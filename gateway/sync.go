package gateway

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tapwheel/tapwheel/store"
)

// revisionsPerPage keeps a page under 100 KB even if every id is as long as can be.
const revisionsPerPage = 250

// Page is one part of the answer to sync.
type Page struct {
	Page      int              `json:"page"` // from 1
	Pages     int              `json:"pages"`
	Revisions []StoredRevision `json:"revisions"`
}

// StoredRevision is the revision that one verb has stored for one target.
type StoredRevision struct {
	Verb     Verb   `json:"verb"`
	Device   string `json:"device,omitempty"`
	Group    string `json:"group,omitempty"`
	Calendar string `json:"calendar,omitempty"`
	Revision int64  `json:"revision"`
	Modified bool   `json:"modified"`
	Deleted  bool   `json:"deleted"`
}

func storedRevision(target store.Target, r store.Revision) StoredRevision {
	shown := StoredRevision{Revision: *r.Number, Modified: r.Modified, Deleted: r.Deleted != 0}
	switch target.Kind {
	case store.KindDevice:
		shown.Verb, shown.Device = VerbDevice, target.Name
	case store.KindDeviceSchedule:
		shown.Verb, shown.Device = VerbSchedule, target.Name
	case store.KindGroupSchedule:
		shown.Verb, shown.Group = VerbSchedule, target.Name
	case store.KindCalendar:
		shown.Verb, shown.Calendar = VerbCalendar, target.Name
	}
	return shown
}

// Revisions lists every stored revision, in no order.
func (c *Core) Revisions() []StoredRevision {
	all := make([]StoredRevision, 0, len(c.revisions))
	for target, revision := range c.revisions {
		all = append(all, storedRevision(target, revision))
	}
	return all
}

// Whole completes a reply, for a way in that needs no pages.
func (g *Gateway) Whole(reply Reply) Reply {
	if reply.Verb != VerbSync || !reply.OK {
		return reply
	}
	var all []StoredRevision
	g.View(func(c *Core) { all = c.Revisions() })
	slices.SortFunc(all, func(a, b StoredRevision) int {
		return cmp.Or(cmp.Compare(a.Verb, b.Verb), cmp.Compare(a.Device, b.Device), cmp.Compare(a.Group, b.Group), cmp.Compare(a.Calendar, b.Calendar))
	})
	reply.Page = &Page{Page: 1, Pages: 1, Revisions: all}
	return reply
}

// Pages gives the messages that carry a reply: for sync its pages, and for any
// other verb the reply itself. Pages are made here, not when the request is
// taken, so that a flood of syncs holds one list at a time.
func (g *Gateway) Pages(reply Reply) iter.Seq[Reply] {
	return func(yield func(Reply) bool) {
		reply := g.Whole(reply)
		if reply.Page == nil {
			yield(reply)
			return
		}
		all := reply.Revisions
		pages := max(1, (len(all)+revisionsPerPage-1)/revisionsPerPage)
		for n := range pages {
			reply.Page = &Page{Page: n + 1, Pages: pages, Revisions: all[n*revisionsPerPage : min(len(all), (n+1)*revisionsPerPage)]}
			if !yield(reply) {
				return
			}
		}
	}
}
