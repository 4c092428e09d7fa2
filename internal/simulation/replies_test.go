package simulation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/protocol"
)

const truthfulReply = "a reply tells the truth"

// exchange is a request on its way to an answer.
type exchange struct {
	request
	taken   tick     // into a commit; its deeds have the ticks from this one on
	excuses []string // refusals that the model leaves to the gateway
	alone   bool     // it has one item and is first in its commit, so it meets a known state
	stale   bool     // an etag is known not to match
	reply   api.Reply
}

// submit hands a request to the gateway, if that is running.
func (w *world) submit(r request, answered func()) {
	p := w.process
	if p == nil {
		return
	}
	parse, source := protocol.Parse, api.SourceCommandLine
	if r.backEnd {
		parse, source = protocol.ParseQueued, api.SourceMQTT
	}
	w.note("request (%s) %s %s", source, r.verb, r.payload)
	parsed, err := parse(api.Verb(r.verb), []byte(r.payload))
	if (err != nil) != r.malformed || (err != nil && err.Code != api.CodeInvalid) {
		w.fail(truthfulReply, "%s is malformed: %v, but got %v", r.payload, r.malformed, err)
	}
	if err != nil {
		answered()
		return
	}
	x := &exchange{request: r}
	parsed.Source, p.waiting = source, append(p.waiting, x)
	p.core.Submit(parsed, func(reply api.Reply) {
		x.reply = reply
		w.note("reply %s %+v", reply.RequestID, verdictOf(reply))
		answered()
		if x.taken != 0 {
			return
		}
		if p.commit == nil || w.now-p.commit.began.elapsed < stuckAfter {
			w.fail(truthfulReply, "%s was answered without a commit", r.payload)
		}
		p.waiting = slices.DeleteFunc(p.waiting, func(other *exchange) bool { return other == x })
		w.checkUnstored(x)
	})
}

// take notes the grounds on which a request may be refused for others' sake.
func (w *world) take(x *exchange, first bool) {
	x.taken, x.alone = w.tick(), first && len(x.changes) == 1
	w.ticks += tick(len(x.changes) * len(deviceIDs))
	stands := func(is func(order) bool) bool {
		return !x.alone || slices.ContainsFunc(w.orders, func(o order) bool {
			return is(o) && (x.device == "" || o.address == w.model.live.entries[x.device].address)
		})
	}
	x.stale = first && slices.ContainsFunc(x.seen, func(s sight) bool { return s.etag != w.etagOf(s) })
	if x.stale || (!first && x.seen != nil) {
		x.excuses = []string{"conflict", "not_found"}
	}
	if x.verb == "schedule" || x.verb == "calendar" {
		return
	}
	if x.verb != "lock" && stands(order.bars) {
		x.excuses = append(x.excuses, "locked")
	}
	if x.backEnd && x.seen == nil && stands(func(o order) bool { return o.state == off && !o.backEnd }) {
		x.excuses = append(x.excuses, "conflict")
	}
}

func verdictOf(reply api.Reply) verdict {
	if reply.OK {
		return verdict{changed: reply.Changed, created: reply.Created, duplicate: reply.Duplicate}
	}
	return verdict{code: string(reply.Error.Code)}
}

// checkReply lets a reply give any one of the reasons to refuse its request.
func (w *world) checkReply(x *exchange, want verdict) {
	got := verdictOf(x.reply)
	if x.stale && !want.duplicate {
		want = want.or("conflict")
	}
	reasons := append(strings.Split(want.code, "|"), x.excuses...)
	if got != want && (x.reply.OK || want.duplicate || !slices.Contains(reasons, got.code)) {
		w.fail(truthfulReply, "%s got %+v (%v), want %+v or a refusal of %v", x.payload, got, x.reply.Error, want, x.excuses)
	}
}

// checkUnstored takes the reply to a request that the disk did not, whose locks may hold all the same.
func (w *world) checkUnstored(x *exchange) {
	live, locks := w.model.live, x.locks()
	mayHold := len(locks) > 0 && !x.stale && !live.hasApplied(x.request)
	mustHold := mayHold && x.alone && x.seen == nil && live.entries[locks[0]].exists
	if verdictOf(x.reply).code != "unavailable" || (mustHold && !x.reply.Held) || (x.reply.Held && !mayHold) {
		w.fail(truthfulReply, "%s was not stored, and got %+v", x.payload, x.reply)
	}
	if !x.reply.Held {
		return
	}
	for _, id := range locks {
		if e := live.entries[id]; e.exists {
			w.note("  but the lock of %s holds", id)
			d := deed{act: locking, state: off, device: id, address: e.address, author: x.author, made: w.tick()}
			// A lock that is delivered again after a crash is the one that people have seen already.
			w.heldSince[x.author] = cmp.Or(w.heldSince[x.author], d.made)
			w.orders = w.orders.after(d, w.heldSince[x.author])
		}
	}
}
