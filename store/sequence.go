package store

import "slices"

// Sequence is the live copy of a table that grows at one end and is cut at the other.
type Sequence[T any] struct {
	Rows[T]
	savedFirst, savedEnd int64 // what the disk has
}

// NewSequence starts from what the disk has.
func NewSequence[T any](stored Rows[T]) Sequence[T] {
	return Sequence[T]{Rows: stored, savedFirst: stored.First, savedEnd: stored.End()}
}

// Push adds a row.
func (t *Sequence[T]) Push(item T) { t.Items = append(t.Items, item) }

// DropBelow drops the rows numbered below seq.
func (t *Sequence[T]) DropBelow(seq int64) {
	if n := min(seq, t.End()) - t.First; n > 0 {
		clear(t.Items[:n])
		t.First, t.Items = t.First+n, t.Items[n:]
	}
}

// Dirty says that the disk differs.
func (t *Sequence[T]) Dirty() bool { return t.End() > max(t.savedEnd, t.First) || t.hasDropped() }

func (t *Sequence[T]) hasDropped() bool { return t.savedFirst < min(t.First, t.savedEnd) }

// Unsaved gives what the disk lacks. Pass it to Saved once it is written.
func (t *Sequence[T]) Unsaved() (change SequenceChange[T]) {
	from := max(t.savedEnd, t.First)
	change.Add = Rows[T]{First: from, Items: slices.Clone(t.Items[from-t.First:])}
	if t.hasDropped() {
		change.DropBelow = t.First
	}
	return change
}

// Saved takes a change as written.
func (t *Sequence[T]) Saved(change SequenceChange[T]) {
	if t.savedFirst = max(t.savedFirst, change.DropBelow); t.savedFirst >= t.savedEnd {
		t.savedFirst = change.Add.First // the table held nothing else
	}
	t.savedEnd = change.Add.End()
}
