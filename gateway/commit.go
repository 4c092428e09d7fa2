package gateway

import (
	"errors"
	"maps"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/wheel"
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

var errStuck = errors.New("the disk has not finished a write in 5 seconds")

// writes is the way to the disk. One commit is under way at a time, and the
// requests that arrive meanwhile share the next.
type writes struct {
	waiting  []submission
	unsaved  unitQueue           // devices whose rows are out of date
	releases map[string]struct{} // command topics whose release rows are

	draft  *draft       // being written; nil if none is
	staged []submission // its requests
	begun  instant
	stuck  bool         // it is taking too long
	timer  wheel.Handle // rings when it is

	rest pause // after a failure
}

func (w *writes) ring(c *Core) {
	w.stuck = true
	c.raise(alertID{kind: AlertStorage}, errStuck.Error())
	for _, s := range w.staged {
		if s.applies() {
			c.holdLocks(s.Request)
		}
	}
	clear(w.draft.held) // the draft has these locks, and any unlock that followed them
	c.refuseWaiting(errStuck)
}

type submission struct {
	Request
	answer func(Reply)

	// Set by staging:
	refusal  *Error
	outcome  Outcome
	subject  devices.ID
	warnings []Warning
}

func (s submission) applies() bool { return s.refusal == nil && !s.outcome.Duplicate }

// Submit queues a request. answer is called once, from a method of the core,
// and must not call back into it.
func (c *Core) Submit(request Request, answer func(Reply)) {
	c.writes.waiting = append(c.writes.waiting, submission{Request: request, answer: answer})
	if c.writes.stuck {
		c.refuseWaiting(errStuck)
	}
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
	unsaved := !w.unsaved.empty() || len(w.releases) > 0 || len(c.alerts.unsaved) > 0 || len(c.profiles.unsaved) > 0 ||
		c.trust.recordDue || c.historyDue() || c.outbox.hasAdded() || c.outbox.hasDropped()
	return w.draft == nil && (len(w.waiting) > 0 || (unsaved && !w.rest.on))
}

// BeginCommit returns the next batch to write, or nil. Pass the result of
// writing it to EndCommit.
func (c *Core) BeginCommit() *store.Batch {
	if !c.hasWrites() {
		return nil
	}
	w, d := &c.writes, c.newDraft()
	d.addUnsaved()
	for changes := 0; len(w.waiting) > 0 && changes < changesPerCommit; {
		s := w.waiting[0]
		w.waiting[0], w.waiting = submission{}, w.waiting[1:]
		s.refusal = d.stage(s.Request)
		s.outcome, s.subject, s.warnings = d.outcome, d.subject, d.slips.first()
		w.staged = append(w.staged, s)
		changes += max(1, len(s.Changes)) + d.reached/membersPerChange
	}
	d.moveWaits()
	d.firstClearing = c.outbox.End()
	d.postClearings()
	d.batch.Outbox = c.outbox.unsaved()
	w.draft, w.begun = d, c.uptime
	c.arm(&w.timer, w, c.uptime+stuckAfter)
	return &d.batch
}

// addUnsaved starts a draft with what the gateway itself wants saved.
func (d *draft) addUnsaved() {
	c, w, b := d.core, &d.core.writes, &d.batch
	for u := w.unsaved.pop(); u != nil; u = w.unsaved.pop() {
		b.Devices[u.ID] = c.rowOf(u)
	}
	for topic := range w.releases {
		b.Releases[topic] = c.releaseAt(topic)
	}
	clear(w.releases)
	for key := range c.alerts.unsaved {
		b.Alerts[key] = nil
		if alert := c.alerts.standing[key]; alert != nil {
			b.Alerts[key] = new(*alert)
		}
	}
	clear(c.alerts.unsaved)
	if c.trust.recordDue {
		b.Clock = c.takeClockRecord()
	}
	b.Profiles, c.profiles.unsaved = c.profiles.unsaved, nil
	c.forgetOldRequests()
	b.Applied = c.repeats.unsaved()
	d.forgetTombstones()
	d.addHistory()
	d.addUsage()
}

// EndCommit applies the batch if it was written, and answers its requests.
func (c *Core) EndCommit(err error) {
	w := &c.writes
	d, staged := w.draft, w.staged
	w.draft, w.staged, w.stuck = nil, nil, false
	c.wheel.Cancel(w.timer)
	if err != nil {
		c.abandon(d, err)
	} else {
		c.apply(d)
		if !d.batch.Empty() {
			w.rest.on = false
			c.stats.CommitTime.observe(c.uptime - w.begun)
			c.clear(alertID{kind: AlertStorage})
		}
	}
	for _, s := range staged {
		switch {
		case s.Verb == VerbSync: // it writes nothing
			c.republish()
			s.answer(c.replyTo(s))
		case err != nil:
			s.answer(c.cannotStore(s, err))
		default:
			s.answer(c.replyTo(s))
		}
	}
}

// cannotStore refuses a request that has been staged, and holds its locks if it would have applied.
func (c *Core) cannotStore(s submission, cause error) Reply {
	if !s.applies() || !c.holdLocks(s.Request) {
		return s.Refuse(unavailable(cause))
	}
	reply := s.Refuse(refuse(CodeUnavailable, "", "lock.held", cause))
	reply.Held = true
	return reply
}

// abandon keeps for a later commit what the gateway itself wanted saved.
func (c *Core) abandon(d *draft, err error) {
	c.keepHistory(d)
	c.keepUsage(d)
	c.raise(alertID{kind: AlertStorage}, err.Error())
	for _, id := range sortedKeys(d.batch.Devices) {
		if u := c.byID[id]; u != nil {
			c.save(u)
		}
	}
	for topic := range d.batch.Releases {
		c.writes.releases[topic] = struct{}{}
	}
	for key := range d.batch.Alerts {
		c.alerts.unsaved[key] = struct{}{}
	}
	c.trust.recordDue = true
	c.profiles.keep(d.batch.Profiles)
	c.writes.rest.start(c, writeRetry)
}

func (c *Core) replyTo(s submission) Reply {
	if s.refusal != nil {
		return s.Refuse(s.refusal)
	}
	if status, ok := c.DeviceStatus(s.subject); ok && len(s.Changes) == 1 {
		s.outcome.Status = &status
	}
	return Reply{RequestID: s.ID, Verb: s.Verb, OK: true, Outcome: &s.outcome, Warnings: s.warnings}
}

func (c *Core) refuseWaiting(cause error) {
	for _, s := range c.writes.waiting {
		if errors.Is(cause, errStopping) {
			s.answer(s.Refuse(unavailable(cause)))
			continue
		}
		trial := c.newDraft()
		trial.applied = maps.Clone(c.writes.draft.applied)
		s.refusal = trial.stage(s.Request)
		s.outcome = trial.outcome
		s.answer(c.cannotStore(s, cause))
	}
	c.writes.waiting = nil
}

func unavailable(cause error) *Error {
	return refuse(CodeUnavailable, "", "request.unstored", cause)
}
