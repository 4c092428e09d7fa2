package wheel

import (
	"math"
	"math/bits"
	"slices"
)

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
	chunkSize = 4096
	// groupSize nodes share one word of the vacancy bitmap.
	groupSize = 64
	// maxTimers fits an index, and an int on 32-bit machines.
	maxTimers = math.MaxInt32
)

// node is one timer: 24 bytes when T is one word.
type node[T any] struct {
	value      T
	due        instant
	next, prev index
}

// state is what a node is used for. Only a Scheduler repeats.
type state uint32

const (
	vacant state = iota
	once
	repeating // waiting for its next run
	running   // repeating, and parked at forever until this run ends
)

// A tag is a node's generation and state: all that checking a handle needs.
// Tags lie apart from the nodes, so that far more of them stay in the cache.
type tag uint32

const (
	stateBits     = 2
	stateMask tag = 1<<stateBits - 1
	// retired is a node's last generation: one more use would wrap around and
	// revive old handles.
	retired = math.MaxUint32 >> stateBits
)

func (t tag) generation() uint32 { return uint32(t >> stateBits) }
func (t tag) state() state       { return state(t & stateMask) }
func (t tag) with(s state) tag   { return t&^stateMask | tag(s) }

// slab owns the nodes and recycles them, which it does without touching them.
// Chunks are slices because Go checks an array pointer for nil by reading its
// first byte, which is one more cache miss.
type slab[T any] struct {
	chunks    [][]node[T]
	tags      [][]tag
	vacancies []uint64 // by group, a bit for each node that can be acquired
	roomy     []index  // a stack of the groups that have a vacancy
	live      int
}

func (s *slab[T]) at(i index) *node[T] {
	return &s.chunks[i/chunkSize][i%chunkSize]
}

func (s *slab[T]) tag(i index) *tag {
	return &s.tags[i/chunkSize][i%chunkSize]
}

func (s *slab[T]) handle(i index) Handle {
	return Handle{i, s.tag(i).generation()}
}

// state returns the state of h's timer, which is vacant if it is not pending.
func (s *slab[T]) state(h Handle) state {
	if int(h.index/chunkSize) < len(s.tags) {
		if t := *s.tag(h.index); t.generation() == h.generation {
			return t.state()
		}
	}
	return vacant
}

func (s *slab[T]) setState(i index, to state) {
	t := s.tag(i)
	*t = t.with(to)
}

func (s *slab[T]) acquire() Handle {
	if len(s.roomy) == 0 {
		s.grow()
	}
	top := len(s.roomy) - 1
	group := s.roomy[top]
	word := &s.vacancies[group]
	i := group*groupSize + index(bits.TrailingZeros64(*word))
	if *word &= *word - 1; *word == 0 {
		s.roomy = s.roomy[:top]
	}
	s.live++
	s.setState(i, once)
	return s.handle(i)
}

// release ends the handle of node i.
func (s *slab[T]) release(i index) {
	s.live--
	t := s.tag(i)
	*t = t.with(vacant) + 1<<stateBits
	if t.generation() == retired {
		return
	}
	group := i / groupSize
	if s.vacancies[group] == 0 {
		s.roomy = append(s.roomy, group)
	}
	s.vacancies[group] |= 1 << (i % groupSize)
}

// grow adds a chunk, to be used in address order.
func (s *slab[T]) grow() {
	s.chunks = append(s.chunks, make([]node[T], chunkSize))
	s.tags = append(s.tags, make([]tag, chunkSize))
	const groups = chunkSize / groupSize
	total := len(s.vacancies) + groups
	s.roomy = slices.Grow(s.roomy, total) // so that release never allocates
	for g := range groups {
		s.vacancies = append(s.vacancies, math.MaxUint64)
		s.roomy = append(s.roomy, index(total-1-g))
	}
	s.vacancies[0] &^= 1 // index 0 means none
}
