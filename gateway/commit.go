package gateway

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/gateway/internal/alerts"
	"github.com/tapwheel/tapwheel/gateway/internal/catalog"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

const (
	// changesPerCommit closes a group of requests; one request is never split.
	changesPerCommit = 512
	// membersPerChange weighs the members that a change to a group reaches.
	membersPerChange = 8
	// writeRetry is the wait before unsaved state is offered to a failed disk again.
	writeRetry = 10 * time.Second
	// stuckAfter is when a commit that has not ended counts as a failing disk.
	stuckAfter = 5 * time.Second
)

var errStuck = words.Say("disk.stuck")

// part is something that is stored beside the catalog and the units.
type part interface {
	// Dirty says that it calls for a commit.
	Dirty() bool
	Fill(*store.Batch)
	Committed(*store.Batch, error)
}

// writes is the way to the disk. One commit is under way at a time, and the
// requests that arrive meanwhile share the next.
type writes struct {
	parts    []part
	waiting  []submission
	unsaved  unitQueue           // devices whose rows are out of date
	releases map[string]struct{} // command topics whose release rows are

	draft  *catalog.Draft // being written; nil if none is
	staged []submission   // its requests
	// locks has those that took effect while it was being written.
	locks   map[devices.ID]*store.Lock
	begun   clock.Instant
	stuckAt clock.Instant
	stuck   bool // it is taking too long

	restEnd clock.Instant // after a failure
}

func newWrites(parts ...part) writes {
	return writes{parts: parts, unsaved: unitQueue{mark: inUnsaved}, releases: map[string]struct{}{}, locks: map[devices.ID]*store.Lock{}, stuckAt: clock.Never}
}

type submission struct {
	api.Request
	catalog.Staged
	answer func(api.Reply)
}

// Submit queues a request. answer is called once, from a method of the core,
// and must not call back into it.
func (c *Core) Submit(request api.Request, answer func(api.Reply)) {
	c.writes.waiting = append(c.writes.waiting, submission{Request: request, answer: answer})
	if c.writes.stuck {
		c.refuseWaiting(errStuck)
	}
}

// remember changes what is kept of a unit's doings. The disk follows later.
func (c *Core) remember(u *unit, memory store.Memory) {
	if memory != u.memory {
		if cause, tells := unasked(c, u.memory, memory); tells && !u.released {
			c.publisher.feed.Note(u.ID, cause)
		}
		u.memory = memory
		c.save(u)
	}
}

func (c *Core) save(u *unit) {
	if u.released {
		c.writes.releases[c.catalog.CommandTopic(u.Address)] = struct{}{}
	} else {
		c.writes.unsaved.push(u)
	}
}

func (c *Core) hasWrites() bool {
	w := &c.writes
	unsaved := !w.unsaved.empty() || len(w.releases) > 0 || c.catalog.Dirty() || slices.ContainsFunc(w.parts, part.Dirty)
	return w.draft == nil && (len(w.waiting) > 0 || (unsaved && c.clock.Uptime >= w.restEnd))
}

// BeginCommit returns the next batch to write, or nil. Pass the result of
// writing it to EndCommit.
func (c *Core) BeginCommit() *store.Batch {
	if !c.hasWrites() {
		return nil
	}
	w, d := &c.writes, c.catalog.Begin()
	for u := c.chores.unsaved.pop(); u != nil; u = c.chores.unsaved.pop() {
		c.save(u)
	}
	for u := w.unsaved.pop(); u != nil; u = w.unsaved.pop() {
		d.Batch.Devices[u.ID] = c.catalog.Row(u.ID)
	}
	for topic := range w.releases {
		_, d.Batch.Releases[topic] = c.units.At(topic)
	}
	clear(w.releases)
	c.publisher.feed.Begin(d.Stored)
	for changes := 0; len(w.waiting) > 0 && changes < changesPerCommit; {
		s := w.waiting[0]
		w.waiting[0], w.waiting = submission{}, w.waiting[1:]
		s.Staged = d.Stage(s.Request)
		for stored := range d.Touched() {
			c.publisher.feed.Stage(s.cause(c), stored)
		}
		w.staged = append(w.staged, s)
		changes += max(1, len(s.Changes)) + s.Reached/membersPerChange
	}
	d.Finish()
	for _, p := range w.parts {
		p.Fill(&d.Batch)
	}
	w.draft, w.begun, w.stuckAt = d, c.clock.Uptime, c.clock.Uptime+stuckAfter
	return &d.Batch
}

// EndCommit applies the batch if it was written, and answers its requests.
func (c *Core) EndCommit(err error) {
	w, storage := &c.writes, alerts.ID{Kind: api.AlertStorage}
	d, staged := w.draft, w.staged
	w.draft, w.staged, w.stuck, w.stuckAt = nil, nil, false, clock.Never
	c.catalog.Committed(&d.Batch, err)
	for _, p := range w.parts {
		p.Committed(&d.Batch, err)
	}
	if err != nil {
		c.alerts.Raise(storage, words.Of(err))
		c.saveAgain(&d.Batch)
	} else if !d.Batch.Empty() {
		c.apply(d)
		w.restEnd = 0
		c.stats.CommitTime.Observe(c.clock.Uptime - w.begun)
		c.alerts.Clear(storage)
	}
	clear(w.locks)
	for _, s := range staged {
		switch {
		case s.Verb == api.VerbSync: // it writes nothing
			c.publisher.republish(c.units.all)
			s.answer(c.replyTo(s))
		case err != nil:
			s.answer(c.cannotStore(s, err))
		default:
			s.answer(c.replyTo(s))
		}
	}
}

// saveAgain keeps for a later commit the rows of one that failed.
func (c *Core) saveAgain(b *store.Batch) {
	for _, id := range sortedKeys(b.Devices) {
		if u := c.units.byID[id]; u != nil {
			c.save(u)
		}
	}
	for topic := range b.Releases {
		c.writes.releases[topic] = struct{}{}
	}
	c.writes.restEnd = c.clock.Uptime + writeRetry
}

func (c *Core) replyTo(s submission) api.Reply {
	if s.Refusal != nil {
		return s.Refuse(s.Refusal)
	}
	if status, ok := c.DeviceStatus(s.Subject); ok && len(s.Changes) == 1 {
		s.Outcome.Status = &status
	}
	return api.Reply{RequestID: s.ID, Verb: s.Verb, OK: true, Outcome: &s.Outcome, Warnings: s.Warnings}
}
