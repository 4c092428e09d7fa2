package gateway

import (
	"slices"

	"github.com/tapwheel/tapwheel/store"
)

// tail is the live copy of a table that grows at one end and is cut at the other.
type tail[T any] struct {
	store.Rows[T]
	savedFirst, savedEnd int64 // what the disk has
}

func newTail[T any](stored store.Rows[T]) tail[T] {
	return tail[T]{Rows: stored, savedFirst: stored.First, savedEnd: stored.End()}
}

func (t *tail[T]) push(item T) { t.Items = append(t.Items, item) }

func (t *tail[T]) dropBelow(seq int64) {
	if n := min(seq, t.End()) - t.First; n > 0 {
		clear(t.Items[:n])
		t.First, t.Items = t.First+n, t.Items[n:]
	}
}

func (t *tail[T]) hasAdded() bool   { return t.End() > max(t.savedEnd, t.First) }
func (t *tail[T]) hasDropped() bool { return t.savedFirst < min(t.First, t.savedEnd) }

// unsaved gives what the disk lacks. Pass it to saved once it is written.
func (t *tail[T]) unsaved() (change store.TailChange[T]) {
	from := max(t.savedEnd, t.First)
	change.Add = store.Rows[T]{First: from, Items: slices.Clone(t.Items[from-t.First:])}
	if t.hasDropped() {
		change.DropBelow = t.First
	}
	return change
}

func (t *tail[T]) saved(change store.TailChange[T]) {
	if t.savedFirst = max(t.savedFirst, change.DropBelow); t.savedFirst >= t.savedEnd {
		t.savedFirst = change.Add.First // the table held nothing else
	}
	t.savedEnd = change.Add.End()
}
