package catalog

import (
	"cmp"
	"slices"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
)

// maxTombstones is how many revisions are kept for things that were deleted.
const maxTombstones = 100_000

// admit checks a change's revision, nil if it has none, and stages it. It
// returns false for an exact repeat, which must do nothing. same says that
// the change would leave the target as it is.
func (d *Draft) admit(target store.Target, number *int64, same bool) (bool, *api.Error) {
	stored := d.Revision(target)
	switch {
	case number == nil:
		d.markModified(target)
		return true, nil
	case stored.Number == nil || *number > *stored.Number:
	case *number < *stored.Number:
		return false, api.Refusal(api.CodeStale, "revision", "revision.stale", *number, *stored.Number)
	case stored.Modified:
	case same:
		return false, nil
	default:
		return false, api.Refusal(api.CodeConflict, "revision", "revision.taken", *number)
	}
	put(d, d.Batch.Revisions, target, store.Revision{Number: number})
	return true, nil
}

func (d *Draft) markModified(target store.Target) {
	if number := d.Revision(target).Number; number != nil {
		put(d, d.Batch.Revisions, target, store.Revision{Number: number, Modified: true})
	}
}

// admitDelete is admit for the deletion of a target that may not exist. Only
// the repeat of a deletion escapes the error given as missing.
func (d *Draft) admitDelete(target store.Target, number *int64, missing *api.Error) (bool, *api.Error) {
	applies, err := d.admit(target, number, missing != nil)
	if applies && missing != nil {
		return false, missing
	}
	if revision := d.Revision(target); applies && revision.Number != nil {
		revision.Deleted = max(1, uint32(d.clock.Wall.Unix()))
		put(d, d.Batch.Revisions, target, revision)
	}
	return applies, err
}

// setRevision changes the live state. A revision with no number is forgotten.
func (c *Catalog) setRevision(target store.Target, revision store.Revision) {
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
func (d *Draft) forgetTombstones() {
	if d.tombstones <= maxTombstones {
		return
	}
	type tombstone struct {
		store.Target
		deleted uint32
	}
	var all []tombstone
	for target, revision := range d.revisions {
		if revision.Deleted != 0 {
			all = append(all, tombstone{target, revision.Deleted})
		}
	}
	slices.SortFunc(all, func(a, b tombstone) int {
		return cmp.Or(cmp.Compare(a.deleted, b.deleted), cmp.Compare(a.Name, b.Name))
	})
	for _, old := range all[:len(all)-maxTombstones*9/10] {
		d.Batch.Revisions[old.Target] = store.Revision{}
	}
}

func storedRevision(target store.Target, r store.Revision) api.StoredRevision {
	shown := api.StoredRevision{Revision: *r.Number, Modified: r.Modified, Deleted: r.Deleted != 0}
	switch target.Kind {
	case store.KindDevice:
		shown.Verb, shown.Device = api.VerbDevice, target.Name
	case store.KindDeviceSchedule:
		shown.Verb, shown.Device = api.VerbSchedule, target.Name
	case store.KindGroupSchedule:
		shown.Verb, shown.Group = api.VerbSchedule, target.Name
	case store.KindCalendar:
		shown.Verb, shown.Calendar = api.VerbCalendar, target.Name
	}
	return shown
}

// Revisions lists every stored revision, in no order.
func (c *Catalog) Revisions() []api.StoredRevision {
	all := make([]api.StoredRevision, 0, len(c.revisions))
	for target, revision := range c.revisions {
		c.clock.GiveWay()
		all = append(all, storedRevision(target, revision))
	}
	return all
}
