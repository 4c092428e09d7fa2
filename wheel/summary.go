package wheel

import (
	"math"
	"slices"
)

// instant is nanoseconds from the wheel's start. It is unsigned so that never
// lies beyond every time.Duration.
type instant uint64

const never instant = math.MaxUint64

// fanout instants fill one cache line.
const fanout = 8

// summary is a tree of minimums, leaves first. A leaf is no later than its
// slot's earliest timer, and the root is the least leaf. Unlike a bitmap of
// occupied slots, it tells this round's timers from later ones.
type summary [][]instant

func newSummary(slots int) summary {
	var s summary
	for width := slots; width > 1; {
		width = (width + fanout - 1) / fanout
		s = append(s, slices.Repeat([]instant{never}, width*fanout))
	}
	return append(s, []instant{never})
}

func (s summary) earliest() instant { return s[len(s)-1][0] }

// lower records that slot holds a timer due at due.
func (s summary) lower(slot uint, due instant) {
	for _, level := range s {
		if level[slot] <= due {
			return
		}
		level[slot] = due
		slot /= fanout
	}
}

// set records that slot holds nothing before due.
func (s summary) set(slot uint, due instant) {
	root := len(s) - 1
	for _, level := range s[:root] {
		level[slot] = due
		slot /= fanout
		due = slices.Min(level[slot*fanout:][:fanout])
	}
	s[root][0] = due
}
