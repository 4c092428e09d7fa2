package wheel

import "math"

// A Handle names one timer of the wheel or scheduler that issued it. The zero
// Handle names none. Once its timer has fired or been cancelled, a Handle never
// matches another, so it is safe to keep.
type Handle struct {
	index      index
	generation uint32
}

// index locates a node in the slab. Zero means none.
type index uint32

const (
	// Growing by chunks never copies a node, and wastes less than one chunk.
	chunkSize = 1024
	// maxTimers fits an index, and an int on 32-bit machines.
	maxTimers = math.MaxInt32
	// retired is a node's last generation: one more use would wrap around and
	// revive old handles.
	retired = math.MaxUint32 - 1
)

// node is one timer: 32 bytes when T is one word.
type node[T any] struct {
	value      T
	due        instant
	next, prev index
	generation uint32   // odd while pending
	kind       taskKind // the Scheduler's; it fits in what would be padding
}

// slab owns the nodes and recycles them.
type slab[T any] struct {
	chunks []*[chunkSize]node[T]
	top    index // nodes above it are free and on no list
	free   index // head of the free list
	live   int
}

func (s *slab[T]) at(i index) *node[T] {
	return &s.chunks[i/chunkSize][i%chunkSize]
}

// find returns h's node, or nil if h is not pending.
func (s *slab[T]) find(h Handle) *node[T] {
	if h.index == 0 || h.index > s.top {
		return nil
	}
	if n := s.at(h.index); n.generation == h.generation {
		return n
	}
	return nil
}

func (s *slab[T]) acquire() (index, *node[T]) {
	for {
		i := s.free
		if i != 0 {
			s.free = s.at(i).next
		} else {
			s.top++
			i = s.top
			if int(i/chunkSize) == len(s.chunks) {
				s.chunks = append(s.chunks, new([chunkSize]node[T]))
			}
		}
		if n := s.at(i); n.generation != retired {
			n.generation++
			s.live++
			return i, n
		}
	}
}

// release ends n's handle and lets go of its value.
func (s *slab[T]) release(i index, n *node[T]) {
	*n = node[T]{generation: n.generation + 1, next: s.free}
	s.free = i
	s.live--
	if s.live == 0 {
		// Refill in address order, which the free list has lost.
		s.top, s.free = 0, 0
	}
}
