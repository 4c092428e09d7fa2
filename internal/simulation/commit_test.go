package simulation

import (
	"errors"
	"maps"
	"slices"
	"time"
)

const stuckAfter = 5 * time.Second

// commit is one under way.
type commit struct {
	exchanges []*exchange
	began     moment
	model     model         // as it was then
	orders    orders        // likewise
	record    clockRecord   // that it stores
	stepped   time.Duration // how far the untrusted clock has been set since
	written   bool
}

type commitPhase int

const (
	beforeWrite commitPhase = iota + 1
	afterWrite
	afterAnswer
)

var errDiskFull = errors.New("database or disk is full")

// beginCommit puts a commit's phases on the agenda, so that anything can come between them.
func (w *world) beginCommit() bool {
	p := w.process
	batch := p.core.BeginCommit()
	if batch == nil {
		return false
	}
	c := &commit{exchanges: p.waiting, began: w.moment(), model: *w.model, orders: slices.Clone(w.orders), record: w.model.live.record}
	c.model.claims = maps.Clone(w.model.claims)
	if !w.model.trusted {
		c.record.doubted = w.now - w.model.doubtedSince
	} else if batch.Clock != nil {
		c.record = clockRecord{seen: w.wall(), boot: w.machine.BootID}
	}
	for i, x := range c.exchanges {
		w.take(x, i == 0)
	}
	p.commit, p.waiting = c, nil
	w.asideAfter(w.diskDelay(), func() {
		if !w.survives(p, beforeWrite) {
			return
		}
		if c.written = !w.disk.full; c.written {
			w.disk.write(*batch)
		}
		w.asideAfter(w.diskDelay(), func() { w.endCommit(p) })
	})
	return true
}

func (w *world) endCommit(p *process) {
	if !w.survives(p, afterWrite) {
		return
	}
	w.settle()
	// Only a request or a start may change what is stored, so a loss is still there just before the next.
	asked := len(p.commit.exchanges) > 0
	if asked {
		w.check(onceStored)
	}
	leftOff := w.notWantedOn()
	if w.conclude(p) && asked {
		w.leftOff = leftOff
	}
	w.settle()
	if w.leftOff = nil; asked {
		w.check(onceStored)
	}
	w.survives(p, afterAnswer)
}

// conclude has the gateway answer a commit's requests, and takes in those that
// it accepted. It says if all of them were cautious.
func (w *world) conclude(p *process) (cautious bool) {
	c := p.commit
	p.commit, p.failed = nil, !c.written
	if !c.written {
		p.core.EndCommit(errDiskFull)
		for _, x := range c.exchanges {
			w.checkUnstored(x)
		}
		return true
	}
	p.core.EndCommit(nil)
	w.storedConfig = w.model.config
	draft := w.model.live.clone()
	draft.record, cautious = c.record, true
	var deeds []deed
	for _, x := range c.exchanges {
		trial := draft.clone()
		if w.checkReply(x, c.model.stage(trial, x.request, c.began)); !x.reply.OK {
			continue
		}
		draft = trial
		cautious = cautious && (x.reply.Duplicate || x.verb == "lock" || x.verb == "override")
		for i, d := range trial.deeds {
			d.author, d.made = x.author, x.taken+tick(i)
			deeds = append(deeds, d)
		}
	}
	draft.moveWaits(c.began)
	spared := w.spared(c, draft)
	for _, d := range deeds {
		shown := w.tick()
		if d.act == locking && w.now-c.began.elapsed >= stuckAfter {
			shown = d.made
		}
		c.orders, d = c.orders.after(d, shown), d.shifted(c.stepped)
		if leaves := d.act == deleting || d.act == moving || d.act == arriving; !leaves || !slices.Contains(spared, d.device) {
			w.orders = w.orders.after(d, shown)
		}
		cautious = cautious && w.cautious(d)
	}
	w.model.committed(draft, spared)
	w.storedOrders = c.orders
	return cautious
}

// spared lists the devices that stay as they were, since their plugs were
// locked or tripped during the commit and no other device takes those over.
func (w *world) spared(c *commit, draft *ledger) (ids []string) {
	for _, o := range w.orders {
		id := w.model.live.owners[o.address]
		if id != "" && draft.owners[o.address] == "" && o.bars() && o.made > c.exchanges[0].taken {
			ids = append(ids, id)
		}
	}
	return ids
}

// isLocking says that a lock has waited so long for its commit that it may hold without.
func (w *world) isLocking(id string) bool {
	c := w.process.commit
	return c != nil && w.now-c.began.elapsed >= stuckAfter &&
		slices.ContainsFunc(c.exchanges, func(x *exchange) bool { return slices.Contains(x.locks(), id) })
}

func (w *world) survives(p *process, phase commitPhase) bool {
	if w.process == p && w.disk.crashAt == phase {
		w.disk.crashAt = 0
		w.note("a commit is cut %s", [...]string{beforeWrite: "before its write", afterWrite: "after its write", afterAnswer: "after its answers"}[phase])
		w.crash()
	}
	return w.process == p
}

func (w *world) diskDelay() time.Duration {
	switch {
	case w.calm:
		return 0
	case w.disk.slow:
		return w.upTo(12 * time.Second)
	}
	return w.upTo(20 * time.Millisecond)
}
