// Package feed numbers the stored changes, and keeps them until the broker has
// taken them. It is apart from the alerts' outbox, so that an import pushes no alert out.
package feed

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
)

const (
	// Beyond either limit the oldest are dropped, which readers see as a gap.
	maxChanges = 20_000
	maxBytes   = 32 << 20
	// perReceipt bounds what a lost connection makes the gateway repeat.
	perReceipt = 32
)

// Feed holds only changes that are on disk, so it never tells of one that failed.
type Feed struct {
	waiting store.Rows[store.Change]
	bytes   int
	next    int64 // the first not yet sent on this connection
	dropped int64 // the disk has none below it

	staged []store.Change // for the commit under way
	// noted are changes that took effect before any commit, and writing those of them that are staged.
	noted, writing map[devices.ID]api.Cause
}

// change is spelt out only as it is written or sent.
type change struct {
	seq    int64
	cause  api.Cause
	stored api.Stored
}

func (c *change) MarshalJSON() ([]byte, error) {
	return json.Marshal(api.Changed{Seq: c.seq, Cause: c.cause, Record: c.stored.Record()})
}

func sizeOf(c store.Change) int {
	if loaded, ok := c.(json.RawMessage); ok {
		return len(loaded)
	}
	return c.(*change).stored.Bytes()
}

// New starts from what is stored. A new or restored database counts from the
// time in milliseconds, so that readers of its forerunner see a gap.
func New(stored store.Rows[store.Change], now time.Time) *Feed {
	if stored.End() == 0 {
		stored.First = max(2, now.UnixMilli())
	}
	f := &Feed{waiting: stored, dropped: stored.First, noted: map[devices.ID]api.Cause{}}
	for _, c := range stored.Items {
		f.bytes += sizeOf(c)
	}
	f.trim()
	return f
}

// Seq is the number of the last change.
func (f *Feed) Seq() int64 { return f.waiting.End() - 1 }

// Note tells of a change that did not wait for the disk. The next commit carries it.
func (f *Feed) Note(id devices.ID, cause api.Cause) { f.noted[id] = cause }

// Begin starts a commit with the noted changes.
func (f *Feed) Begin(look func(api.Target) api.Stored) {
	f.writing, f.noted = f.noted, map[devices.ID]api.Cause{}
	for _, id := range slices.Sorted(maps.Keys(f.writing)) {
		f.Stage(f.writing[id], look(api.Target{Device: id}))
	}
}

// Stage adds a change to the commit.
func (f *Feed) Stage(cause api.Cause, stored api.Stored) {
	cause.At = cause.At.Truncate(time.Second)
	for _, part := range stored.Split() {
		f.staged = append(f.staged, &change{f.waiting.End() + int64(len(f.staged)), cause, part})
	}
}

// Dirty is false: a change shares its own commit, and its removal waits for any later one.
func (f *Feed) Dirty() bool { return false }

// Fill adds what the disk lacks to a batch that is to be written anyway.
func (f *Feed) Fill(b *store.Batch) {
	if b.Empty() && len(f.staged) == 0 {
		return
	}
	surplus := max(0, len(f.staged)-maxChanges)
	b.Changes.Add = store.Rows[store.Change]{First: f.waiting.End() + int64(surplus), Items: f.staged[surplus:]}
	if surplus > 0 {
		b.Changes.DropBelow = b.Changes.Add.First
	} else if f.waiting.First > f.dropped {
		b.Changes.DropBelow = f.waiting.First
	}
}

// Committed hears the result.
func (f *Feed) Committed(b *store.Batch, err error) {
	staged, writing := f.staged, f.writing
	f.staged, f.writing = nil, nil
	if err != nil {
		if len(writing) > 0 {
			maps.Copy(writing, f.noted)
			f.noted = writing
		}
		return
	}
	for _, c := range staged {
		f.bytes += sizeOf(c)
	}
	f.waiting.Items, f.dropped = append(f.waiting.Items, staged...), max(f.dropped, b.Changes.DropBelow)
	f.trim()
}

func (f *Feed) trim() {
	for len(f.waiting.Items) > maxChanges || f.bytes > maxBytes {
		f.Delivered(f.waiting.First + 1)
	}
}

// Delivered drops the changes below a receipt.
func (f *Feed) Delivered(receipt int64) {
	for w := &f.waiting; w.First < min(receipt, w.End()); w.First++ {
		f.bytes -= sizeOf(w.Items[0])
		w.Items[0], w.Items = nil, w.Items[1:]
	}
	if len(f.waiting.Items) == 0 {
		f.waiting.Items = nil
	}
}

// Rewind starts a new connection.
func (f *Feed) Rewind() { f.next = 0 }

// Due says that Take has something.
func (f *Feed) Due() bool { return max(f.next, f.waiting.First) < f.waiting.End() }

// Take gives the next message, and now and then a receipt that is not zero.
func (f *Feed) Take() (payload []byte, receipt int64) {
	f.next = max(f.next, f.waiting.First)
	payload, _ = f.waiting.Items[f.next-f.waiting.First].MarshalJSON() // its types always marshal
	f.next++
	if f.next == f.waiting.End() || f.next%perReceipt == 0 {
		receipt = f.next
	}
	return payload, receipt
}
