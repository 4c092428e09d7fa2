package gateway

import (
	"cmp"
	"errors"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/gateway/internal/alerts"
	"github.com/tapwheel/tapwheel/gateway/internal/catalog"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

// A lock cannot wait for a disk that fails or is stuck. Every other request is refused.

func (c *Core) diskIsStuck() {
	w := &c.writes
	w.stuck, w.stuckAt = true, clock.Never
	c.alerts.Raise(alerts.ID{Kind: api.AlertStorage}, errStuck)
	for _, s := range w.staged {
		c.lockAnyway(s)
	}
	clear(w.locks) // the draft has these, and any unlock that followed them
	c.refuseWaiting(errStuck)
}

func (c *Core) refuseWaiting(cause error) {
	for _, s := range c.writes.waiting {
		if errors.Is(cause, errStopping) {
			s.answer(s.Refuse(unavailable(cause)))
			continue
		}
		s.Staged = c.catalog.Trial().Stage(s.Request)
		s.Outcome.Duplicate = c.writes.draft.IsRepeat(&s.Request)
		s.answer(c.cannotStore(s, cause))
	}
	c.writes.waiting = nil
}

// cannotStore refuses a request that has been staged, but for its locks.
func (c *Core) cannotStore(s submission, cause error) api.Reply {
	if !c.lockAnyway(s) {
		return s.Refuse(unavailable(cause))
	}
	reply := s.Refuse(api.Refusal(api.CodeUnavailable, "", "lock.held", cause))
	reply.Held = true
	return reply
}

func unavailable(cause error) *api.Error {
	return api.Refusal(api.CodeUnavailable, "", "request.unstored", cause)
}

// lockAnyway makes the locks of a request that would have applied take effect.
// They are saved when the disk recovers. It says if there were any.
func (c *Core) lockAnyway(s submission) (locked bool) {
	for _, change := range s.Changes {
		plain, _, _ := api.Condition(change)
		set, _ := plain.(api.SetLock)
		u := c.units.byID[set.Device]
		if u == nil || !set.Locked || !s.Applies() {
			continue
		}
		locked, u.Lock = true, catalog.Relock(u.Lock, set, c.clock.Wall, s.Source, s.Name)
		if d := c.writes.draft; d != nil {
			// It follows the draft, which may end the lock that is there now.
			staged := cmp.Or(d.Row(u.ID), new(store.DeviceRow)).Lock
			c.writes.locks[u.ID] = catalog.Relock(cmp.Or(c.writes.locks[u.ID], staged), set, c.clock.Wall, s.Source, s.Name)
		}
		c.journal.Record(store.Entry{Kind: api.EntryLock, Device: u.ID, Source: s.Source, By: s.Name, Detail: words.Verbatim(set.Note)})
		c.publisher.feed.Note(u.ID, s.cause(c))
		c.monitors.check(u)
		u.Changed++
		u.relay.Resend(c.clock.Uptime)
		c.save(u)
		c.update(u)
	}
	return locked
}
