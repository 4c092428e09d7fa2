package catalog

import (
	"cmp"
	"time"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

func (d *Draft) stageLock(s api.SetLock) *api.Error {
	row, err := d.existing(s.Device)
	if err != nil {
		return err
	}
	entry := store.Entry{Kind: api.EntryUnlock, Device: s.Device, Detail: words.Verbatim(s.Note)}
	if s.Locked {
		entry.Kind = api.EntryLock
		row.Lock = Relock(row.Lock, s, d.clock.Wall, d.source, d.by)
		for _, other := range d.switchers(row) {
			other.Lock = Relock(other.Lock, s, d.clock.Wall, d.source, d.by)
			d.setDevice(other.ID, other)
			d.changed(store.Entry{Kind: entry.Kind, Device: other.ID, Detail: entry.Detail})
		}
	} else {
		if err := d.checkDeadline("expires", s.Expires); err != nil {
			return err
		}
		if d.blind && d.facts(row).LatchGuarded() {
			return errGuarded(s.Device)
		}
		if err := d.checkUnlock(row); err != nil {
			return err
		}
		row.Lock = nil
		d.endFault(row)
	}
	d.setDevice(s.Device, row)
	d.changed(entry)
	return nil
}

// Relock gives the lock that s makes. It keeps what a second lock does not replace. Once made on site, a lock stays guarded.
func Relock(old *store.Lock, s api.SetLock, now time.Time, source store.Source, by string) *store.Lock {
	lock := store.Lock{Since: now, Source: source}
	if old != nil {
		lock = *old
	}
	lock.Note = cmp.Or(s.Note, lock.Note)
	if !source.Queued() {
		lock.Source, lock.By = source, by
	}
	return &lock
}
