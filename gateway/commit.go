package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/wheel"
)

const (
	// changesPerCommit closes a group of requests; one request is never split.
	changesPerCommit = 512
	// writeRetry is the wait before unsaved state is offered to a failed disk again.
	writeRetry = 10 * time.Second
)

// writes is the way to the disk. One commit is under way at a time, and the
// requests that arrive meanwhile share the next.
type writes struct {
	waiting  []submission
	unsaved  unitQueue           // devices whose rows are out of date
	releases map[string]struct{} // command topics whose release rows are

	draft  *draft       // being written; nil if none is
	staged []submission // its requests

	resting bool // after a failure
	retry   wheel.Handle
}

func (w *writes) ring(*Core) { w.resting = false }

type submission struct {
	Request
	answer func(Reply)

	// Set by staging:
	refusal *Error
	outcome Outcome
	subject devices.ID
}

// Submit queues a request. answer is called once, from a method of the core,
// and must not call back into it.
func (c *Core) Submit(request Request, answer func(Reply)) {
	c.writes.waiting = append(c.writes.waiting, submission{Request: request, answer: answer})
}

// remember changes what is kept of a unit's doings. The disk follows later.
func (c *Core) remember(u *unit, memory store.Memory) {
	if memory != u.memory {
		u.memory = memory
		c.save(u)
	}
}

func (c *Core) save(u *unit) {
	if u.orphan {
		c.writes.releases[c.commandTopic(u.Address)] = struct{}{}
	} else {
		c.writes.unsaved.push(u)
	}
}

func (c *Core) hasWrites() bool {
	w := &c.writes
	unsaved := !w.unsaved.empty() || len(w.releases) > 0
	return w.draft == nil && (len(w.waiting) > 0 || (unsaved && !w.resting))
}

// BeginCommit returns the next batch to write, or nil. Pass the result of
// writing it to EndCommit.
func (c *Core) BeginCommit() *store.Batch {
	if !c.hasWrites() {
		return nil
	}
	w, d := &c.writes, c.newDraft()
	for u := w.unsaved.pop(); u != nil; u = w.unsaved.pop() {
		d.batch.Devices[u.ID] = c.rowOf(u)
	}
	for topic := range w.releases {
		d.batch.Releases[topic] = c.releaseAt(topic)
	}
	clear(w.releases)

	for changes := 0; len(w.waiting) > 0 && changes < changesPerCommit; {
		s := w.waiting[0]
		w.waiting[0], w.waiting = submission{}, w.waiting[1:]
		s.refusal = d.stage(s.Request)
		s.outcome, s.subject = d.outcome, d.subject
		w.staged = append(w.staged, s)
		changes += max(1, len(s.Changes))
	}
	w.draft = d
	return &d.batch
}

// EndCommit applies the batch if it was written, and answers its requests.
func (c *Core) EndCommit(err error) {
	w := &c.writes
	d, staged := w.draft, w.staged
	w.draft, w.staged = nil, nil
	if err != nil {
		c.abandon(d, err)
	} else {
		c.apply(d)
	}
	for _, s := range staged {
		if err != nil {
			s.refusal = unavailable(err)
		}
		s.answer(c.replyTo(s))
	}
}

// abandon keeps for a later commit what the gateway itself wanted saved.
func (c *Core) abandon(d *draft, err error) {
	c.settings.Log.Error("cannot write the database", "error", err)
	for _, id := range sortedKeys(d.batch.Devices) {
		if u := c.byID[id]; u != nil {
			c.save(u)
		}
	}
	for topic := range d.batch.Releases {
		c.writes.releases[topic] = struct{}{}
	}
	c.writes.resting = true
	c.arm(&c.writes.retry, &c.writes, c.uptime+writeRetry)
}

func (c *Core) replyTo(s submission) Reply {
	if s.refusal != nil {
		return s.Refuse(s.refusal)
	}
	if status, ok := c.DeviceStatus(s.subject); ok && len(s.Changes) == 1 {
		s.outcome.Status = &status
	}
	return Reply{RequestID: s.ID, Verb: s.Verb, OK: true, Outcome: &s.outcome}
}

func (c *Core) refuseWaiting(cause error) {
	for _, s := range c.writes.waiting {
		s.answer(s.Refuse(unavailable(cause)))
	}
	c.writes.waiting = nil
}

func unavailable(cause error) *Error {
	return Errorf(CodeUnavailable, "", "nothing was stored: %v; send the request again later", cause)
}
