package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/store"
)

// A request with an id is applied once, if its repeat comes within both limits.
const (
	repeatAge   = 7 * 24 * time.Hour
	repeatCount = 100_000
)

// undated is the time of a request that was applied on an untrusted clock.
const undated = 0

// repeats holds the requests that were applied lately.
type repeats struct {
	tail[store.Applied]
	index map[store.Digest]struct{}
}

func newRepeats(stored store.Rows[store.Applied]) repeats {
	r := repeats{tail: newTail(stored), index: make(map[store.Digest]struct{}, len(stored.Items))}
	for _, applied := range stored.Items {
		r.index[applied.Digest] = struct{}{}
	}
	return r
}

func (c *Core) forgetOldRequests() {
	r, cutoff := &c.repeats, c.now.Wall.Add(-repeatAge).Unix()
	if c.trust.trusted && len(r.Items) > 0 && r.Items[0].At == undated {
		r.date(c.now.Wall)
	}
	for len(r.Items) > repeatCount || (len(r.Items) > 0 && c.trust.trusted && r.Items[0].At != undated && r.Items[0].At < cutoff) {
		delete(r.index, r.Items[0].Digest)
		r.dropBelow(r.First + 1)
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

func (d *draft) isRepeat(digest store.Digest) bool {
	_, stored := d.core.repeats.index[digest]
	_, staged := d.applied[digest]
	return stored || staged
}

// noteApplied puts a request's mark in the same commit as its changes.
func (d *draft) noteApplied(digest store.Digest) {
	if digest != (store.Digest{}) {
		d.applied[digest] = struct{}{}
		add := &d.batch.Applied.Add
		applied := store.Applied{Digest: digest, At: undated}
		if d.core.trust.trusted {
			applied.At = d.core.now.Wall.Unix()
		}
		add.Items = append(add.Items, applied)
	}
}

func (r *repeats) committed(change store.TailChange[store.Applied]) {
	for _, applied := range change.Add.Items {
		r.push(applied)
		r.index[applied.Digest] = struct{}{}
	}
	r.saved(change)
}
