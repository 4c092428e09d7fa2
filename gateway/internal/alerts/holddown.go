package alerts

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/words"
)

// holdDown delays an alert, and its clearing, so that something which comes and goes is one alert.
type holdDown struct {
	raiseAt clock.Instant // counts from the first failure since it was last steady
	clearAt clock.Instant // Never while it is failing
	detail  words.Phrase
}

func (b *Board) holdDownOf(id ID) *holdDown {
	if b.pending[id] == nil {
		b.pending[id] = &holdDown{raiseAt: clock.Never, clearAt: clock.Never}
	}
	return b.pending[id]
}

// Failing raises an alert once its subject has not been steady for a grace. A zero detail keeps the last.
func (b *Board) Failing(id ID, grace time.Duration, detail words.Phrase) {
	h := b.holdDownOf(id)
	h.raiseAt, h.clearAt, h.detail = min(h.raiseAt, b.clock.Uptime+grace), clock.Never, cmp.Or(detail, h.detail)
	b.settle(id, h)
}

// Working clears an alert once its subject has been steady for so long.
func (b *Board) Working(id ID, steady time.Duration) {
	h := b.holdDownOf(id)
	h.clearAt = min(h.clearAt, b.clock.Uptime+steady)
	b.settle(id, h)
}

// Unknown leaves an alert as it is.
func (b *Board) Unknown(id ID) { delete(b.pending, id) }

func (b *Board) settle(id ID, h *holdDown) {
	switch now := b.clock.Uptime; {
	case now >= h.clearAt:
		delete(b.pending, id)
		b.Clear(id)
	case h.clearAt != clock.Never:
		b.deadline = min(b.deadline, h.clearAt)
	case now >= h.raiseAt:
		b.Raise(id, h.detail)
	default:
		b.deadline = min(b.deadline, h.raiseAt)
	}
}

// Deadline is when Advance may next have something to do.
func (b *Board) Deadline() clock.Instant { return b.deadline }

// Advance raises and clears what has waited long enough.
func (b *Board) Advance() {
	if b.clock.Uptime < b.deadline {
		return
	}
	b.deadline = clock.Never
	for _, id := range slices.SortedFunc(maps.Keys(b.pending), compare) {
		b.settle(id, b.pending[id])
	}
}
