package wheel

import (
	"math"
	"time"
)

// forever is the latest time a timer can have.
const forever time.Duration = math.MaxInt64

// list holds one slot's timers, of every round, in order of arrival.
type list struct{ head, tail index }

// sweep is the progress through the slot that holds the earliest timers. It
// lasts between calls, so popping a whole tick walks the slot once.
type sweep struct {
	due    instant // what it looks for; never when no sweep is under way
	slot   uint
	passed index   // the last node skipped as later than due
	later  instant // the earliest of those skipped
}

// ticksTo returns the number of the first tick at or after t.
func (w *Wheel[T]) ticksTo(t instant) uint64 {
	return uint64((t + w.tick - 1) / w.tick)
}

func (w *Wheel[T]) slotOf(tick uint64) uint {
	return uint(tick % uint64(len(w.slots)))
}

// place returns the due time and the slot of a timer set for at.
func (w *Wheel[T]) place(at time.Duration) (instant, uint32) {
	at = max(at, 0)
	tick := w.ticksTo(instant(at))
	limit := forever
	if at <= w.now {
		limit = w.now // a past time does not wait for its tick to end
	}
	return min(instant(tick)*w.tick, instant(limit)), uint32(w.slotOf(tick))
}

// link appends n to slot.
func (w *Wheel[T]) link(i index, n *node[T], due instant, slot uint32) {
	l := &w.slots[slot]
	n.due, n.prev, n.next = due, l.tail, 0
	if l.tail == 0 {
		l.head = i
	} else {
		w.nodes.at(l.tail).next = i
	}
	l.tail = i
	w.summary.lower(uint(slot), due)
}

// unlink takes n out of its slot. It leaves the summary alone, which may then
// be early until the slot is next swept.
func (w *Wheel[T]) unlink(i index, n *node[T]) {
	if w.sweep.passed == i {
		w.sweep.passed = n.prev
	}
	var l *list
	switch {
	case n.due == w.sweep.due:
		l = &w.slots[w.sweep.slot]
	case n.prev == 0 || n.next == 0:
		l = &w.slots[w.slotOf(w.ticksTo(n.due))]
	}
	if n.prev == 0 {
		l.head = n.next
	} else {
		w.nodes.at(n.prev).next = n.next
	}
	if n.next == 0 {
		l.tail = n.prev
	} else {
		w.nodes.at(n.next).prev = n.prev
	}
}

// remove ends a timer and lets go of its value. The backlog must be settled.
func (w *Wheel[T]) remove(i index, n *node[T]) {
	w.unlink(i, n)
	*n = node[T]{}
	w.nodes.release(i)
}

// peek returns the first timer due by now, or nil. The caller unlinks it and
// then calls advance, which keeps Next exact.
func (w *Wheel[T]) peek(now time.Duration) (index, *node[T]) {
	if w.backlog.len > 0 {
		w.settle()
	}
	w.now = now
	if now < 0 || w.summary.earliest() > instant(now) {
		return 0, nil
	}
	// Going on to a real timer, even one after now, spares the caller a
	// wake-up for each cancelled one.
	for w.nodes.live > 0 {
		if due := w.summary.earliest(); due != w.sweep.due {
			w.sweep = sweep{due: due, slot: w.slotOf(w.ticksTo(due)), later: never}
		}
		if i, n := w.advance(); n != nil {
			if n.due > instant(now) {
				break
			}
			return i, n
		}
	}
	return 0, nil
}

// advance returns the sweep's next timer. If none is left, it ends the sweep,
// corrects the slot's summary and returns nil.
func (w *Wheel[T]) advance() (index, *node[T]) {
	s := &w.sweep
	i := w.slots[s.slot].head
	if s.passed != 0 {
		i = w.nodes.at(s.passed).next
	}
	for i != 0 {
		n := w.nodes.at(i)
		if n.due == s.due {
			return i, n
		}
		s.passed, s.later = i, min(s.later, n.due)
		i = n.next
	}
	w.summary.set(s.slot, s.later)
	*s = sweep{due: never}
	return 0, nil
}
