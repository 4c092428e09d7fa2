package gateway

import (
	"cmp"
	"slices"

	"github.com/tapwheel/tapwheel/store"
)

// maxTombstones is how many revisions are kept for things that were deleted.
const maxTombstones = 100_000

func (d *draft) revision(target store.Target) store.Revision {
	if revision, staged := d.batch.Revisions[target]; staged {
		return revision
	}
	return d.core.revisions[target]
}

// admit checks a change's revision, nil if it has none, and stages it. It
// returns false for an exact repeat, which must do nothing. same says that
// the change would leave the target as it is.
func (d *draft) admit(target store.Target, number *int64, same bool) (bool, *Error) {
	stored := d.revision(target)
	switch {
	case number == nil:
		d.markModified(target)
		return true, nil
	case stored.Number == nil || *number > *stored.Number:
	case *number < *stored.Number:
		return false, refuse(CodeStale, "revision", "revision.stale", *number, *stored.Number)
	case stored.Modified:
	case same:
		return false, nil
	default:
		return false, refuse(CodeConflict, "revision", "revision.taken", *number)
	}
	put(d, d.batch.Revisions, target, store.Revision{Number: number})
	return true, nil
}

func (d *draft) markModified(target store.Target) {
	if number := d.revision(target).Number; number != nil {
		put(d, d.batch.Revisions, target, store.Revision{Number: number, Modified: true})
	}
}

// admitDelete is admit for the deletion of a target that may not exist. Only
// the repeat of a deletion escapes the error given as missing.
func (d *draft) admitDelete(target store.Target, number *int64, missing *Error) (bool, *Error) {
	applies, err := d.admit(target, number, missing != nil)
	if applies && missing != nil {
		return false, missing
	}
	if revision := d.revision(target); applies && revision.Number != nil {
		revision.Deleted = max(1, d.core.now.Wall.Unix())
		put(d, d.batch.Revisions, target, revision)
	}
	return applies, err
}

// setRevision changes the live state. A revision with no number is forgotten.
func (c *Core) setRevision(target store.Target, revision store.Revision) {
	if c.revisions[target].Deleted != 0 {
		c.tombstones--
	}
	if revision.Deleted != 0 {
		c.tombstones++
	}
	if c.revisions[target] = revision; revision.Number == nil {
		delete(c.revisions, target)
	}
}

// forgetTombstones drops the oldest tenth, once there are too many.
func (d *draft) forgetTombstones() {
	c := d.core
	if c.tombstones <= maxTombstones {
		return
	}
	type tombstone struct {
		store.Target
		deleted int64
	}
	var all []tombstone
	for target, revision := range c.revisions {
		if revision.Deleted != 0 {
			all = append(all, tombstone{target, revision.Deleted})
		}
	}
	slices.SortFunc(all, func(a, b tombstone) int {
		return cmp.Or(cmp.Compare(a.deleted, b.deleted), cmp.Compare(a.Name, b.Name))
	})
	for _, old := range all[:len(all)-maxTombstones*9/10] {
		d.batch.Revisions[old.Target] = store.Revision{}
	}
}
