package wheel

import (
	"errors"
	"time"
)

// ErrFull reports that [Config.MaxPending] timers are already pending.
var ErrFull = errors.New("wheel: too many pending timers")

// A Wheel holds values until their time comes. It is driven by hand: it has no
// goroutine, lock or clock, and is not safe for concurrent use. Times are
// offsets from its start, which is whatever moment the caller counts from.
type Wheel[T any] struct {
	tick       instant
	maxPending int
	now        time.Duration // as given to the latest Pop
	nodes      slab[T]
	slots      []list
	summary    summary
	sweep      sweep
	backlog    backlog[T]
}

// New returns an empty wheel, or an error naming the field of c that is wrong.
func New[T any](c Config) (*Wheel[T], error) {
	c, err := c.resolve()
	if err != nil {
		return nil, err
	}
	return &Wheel[T]{
		tick:       instant(c.Tick),
		maxPending: c.MaxPending,
		slots:      make([]list, c.Slots),
		summary:    newSummary(c.Slots),
		sweep:      sweep{due: never},
		backlog:    backlog[T]{earliest: never},
	}, nil
}

// Add holds v until the first tick at or after at. A past time, one no later
// than the now of the latest Pop, is due at once. A negative time counts as
// zero. The only error is [ErrFull].
func (w *Wheel[T]) Add(at time.Duration, v T) (Handle, error) {
	if w.nodes.live >= w.maxPending {
		return Handle{}, ErrFull
	}
	h := w.nodes.acquire()
	c := w.record(added, h.index)
	c.value = v
	w.aim(c, at)
	return h, nil
}

// Cancel removes h's timer and reports whether it was pending.
func (w *Wheel[T]) Cancel(h Handle) bool {
	if w.nodes.state(h) == vacant {
		return false
	}
	w.nodes.release(h.index)
	w.record(removed, h.index)
	if w.nodes.live == 0 {
		w.settle() // no Pop need follow, and an empty wheel holds no value
	}
	return true
}

// Reset moves h's timer to at, behind any already due then; h stays valid. If
// the timer is no longer pending, Reset does nothing and returns false.
func (w *Wheel[T]) Reset(h Handle, at time.Duration) bool {
	if w.nodes.state(h) == vacant {
		return false
	}
	w.aim(w.record(moved, h.index), at)
	return true
}

// Pop removes and returns the next value due by now: never early, in tick
// order, and first in, first out within a tick. The caller may stop popping at
// any point, and may add, cancel and reset between calls. now may jump any
// distance, forward or back.
func (w *Wheel[T]) Pop(now time.Duration) (T, bool) {
	i, n := w.peek(now)
	if n == nil {
		var zero T
		return zero, false
	}
	v := n.value
	w.remove(i, n)
	w.advance()
	return v, true
}

// Next returns when Pop may next have work, or false if the wheel is empty. It
// is never later than the earliest timer's tick. It may be earlier only after a
// Cancel or Reset, and a Pop at that time that finds nothing makes it exact.
func (w *Wheel[T]) Next() (time.Duration, bool) {
	if w.nodes.live == 0 {
		return 0, false
	}
	return time.Duration(min(w.summary.earliest(), w.backlog.earliest)), true
}

// Len returns the number of pending timers.
func (w *Wheel[T]) Len() int { return w.nodes.live }
