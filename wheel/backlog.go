package wheel

import "time"

// backlogSize bounds the work that any one call can inherit.
const backlogSize = 64

// A change is an Add, Cancel or Reset that has yet to reach the slots.
type change[T any] struct {
	value T // when added
	due   instant
	index index
	slot  uint32
	kind  changeKind
}

type changeKind uint8

const (
	added changeKind = iota
	moved
	removed
)

// backlog holds the latest changes, in order. In a large wheel each one misses
// the cache on its node and the node's neighbours. Made one at a time, under a
// lock, those misses are waited for in turn; made together, they overlap.
//
// Handles and Len do not depend on the slots, and Next allows for the backlog.
// Whatever else reads the slots must call settle first.
type backlog[T any] struct {
	len      int
	earliest instant // of the added and moved
	fetched  instant // keeps the compiler from dropping fetch's reads
	changes  [backlogSize]change[T]
}

// record returns a new change to node i, which the caller completes.
func (w *Wheel[T]) record(kind changeKind, i index) *change[T] {
	b := &w.backlog
	if b.len == backlogSize {
		w.fetch()
		w.settle()
	}
	c := &b.changes[b.len]
	b.len++
	c.kind, c.index = kind, i
	return c
}

// aim sets where c puts its node.
func (w *Wheel[T]) aim(c *change[T], at time.Duration) {
	c.due, c.slot = w.place(at)
	w.backlog.earliest = min(w.backlog.earliest, c.due)
}

// fetch reads into the cache what settling a full backlog will write: first the
// nodes and their new slots, then the neighbours that these name.
func (w *Wheel[T]) fetch() {
	b := &w.backlog
	var own [2 * backlogSize]*index
	var sum instant
	for k := range b.changes {
		c := &b.changes[k]
		own[2*k], own[2*k+1] = &w.nodes.at(c.index).prev, &w.slots[c.slot].tail
		sum += w.summary[0][c.slot]
	}
	sum += read(own[:])

	var neighbours [3 * backlogSize]*index
	for k := range b.changes {
		n := w.nodes.at(b.changes[k].index)
		sum += n.due
		neighbours[3*k] = &w.nodes.at(n.prev).next
		neighbours[3*k+1] = &w.nodes.at(n.next).prev
		neighbours[3*k+2] = &w.nodes.at(*own[2*k+1]).next
	}
	b.fetched = sum + read(neighbours[:])
}

// read does nothing between its reads, so that dozens are under way at once.
func read(links []*index) (sum instant) {
	for _, link := range links {
		sum += instant(*link)
	}
	return sum
}

// settle makes the changes of the backlog.
func (w *Wheel[T]) settle() {
	b := &w.backlog
	for k := range b.len {
		c := &b.changes[k]
		n := w.nodes.at(c.index)
		switch c.kind {
		case added:
			n.value = c.value
			w.link(c.index, n, c.due, c.slot)
		case moved:
			w.unlink(c.index, n)
			w.link(c.index, n, c.due, c.slot)
		case removed:
			w.unlink(c.index, n)
			*n = node[T]{}
		}
		*c = change[T]{}
	}
	b.len, b.earliest = 0, never
}
