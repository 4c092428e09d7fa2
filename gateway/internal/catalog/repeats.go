package catalog

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/store"
)

// A request with an id is applied once, if its repeat comes within both limits.
const (
	repeatAge   = 7 * 24 * time.Hour
	repeatCount = 100_000
)

// A broker may deliver again what the last run stored and had yet to acknowledge. That
// was among its last few requests and minutes. Older packet ids may be in new use.
const (
	unacknowledgedAge   = 3 * time.Minute
	unacknowledgedCount = 2048
)

// undated is the time of a request that was applied on an untrusted clock.
const undated = 0

// repeats holds the requests that were applied lately.
type repeats struct {
	store.Sequence[store.Applied]
	index map[store.Digest]struct{}
	// unacknowledged is dropped at the first new delivery, since repeats come before any.
	unacknowledged []store.Digest
}

func newRepeats(stored store.Rows[store.Applied], lastRun time.Time) repeats {
	r := repeats{Sequence: store.NewSequence(stored), index: make(map[store.Digest]struct{}, len(stored.Items))}
	for _, applied := range stored.Items {
		r.index[applied.Digest] = struct{}{}
	}
	for _, applied := range stored.Items[max(0, len(stored.Items)-unacknowledgedCount):] {
		if applied.At == undated || applied.At >= lastRun.Add(-unacknowledgedAge).Unix() {
			r.unacknowledged = append(r.unacknowledged, applied.Digest)
		}
	}
	return r
}

func (r *repeats) forgetOld(now *clock.Timeline) {
	cutoff := now.Wall.Add(-repeatAge).Unix()
	if now.Trusted() && len(r.Items) > 0 && r.Items[0].At == undated {
		r.date(now.Wall)
	}
	for len(r.Items) > repeatCount || (len(r.Items) > 0 && now.Trusted() && r.Items[0].At != undated && r.Items[0].At < cutoff) {
		delete(r.index, r.Items[0].Digest)
		r.DropBelow(r.First + 1)
	}
}

// date starts the seven days of the undated requests.
func (r *repeats) date(now time.Time) {
	for i := range r.Items {
		if r.Items[i].At == undated {
			r.Items[i].At = now.Unix()
		}
	}
}

// IsRepeat says that a request has been applied, or staged in this draft.
func (d *Draft) IsRepeat(r *api.Request) bool {
	_, stored := d.repeats.index[r.Digest]
	_, staged := d.applied[r.Digest]
	return stored || staged || (r.Delivery.Again && slices.Contains(d.repeats.unacknowledged, r.Delivery.Mark))
}

func (r *repeats) delivered(delivery api.Delivery) {
	if delivery.Mark != (store.Digest{}) && !delivery.Again {
		r.unacknowledged = nil
	}
}

// noteApplied puts a request's mark in the same commit as its changes.
func (d *Draft) noteApplied(digest store.Digest) {
	if digest != (store.Digest{}) {
		d.applied[digest] = struct{}{}
		add := &d.Batch.Applied.Add
		applied := store.Applied{Digest: digest, At: undated}
		if d.clock.Trusted() {
			applied.At = d.clock.Wall.Unix()
		}
		add.Items = append(add.Items, applied)
	}
}

func (r *repeats) committed(change store.SequenceChange[store.Applied]) {
	for _, applied := range change.Add.Items {
		r.Push(applied)
		r.index[applied.Digest] = struct{}{}
	}
	r.Saved(change)
}
