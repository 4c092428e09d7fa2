package gateway

import (
	"cmp"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
)

// SetLock locks a device off, or ends its lock and any fault.
type SetLock struct {
	Device devices.ID
	Locked bool
	Note   string
	// Expires, unless zero, is when an unlock has waited too long to be safe.
	Expires time.Time
}

func (s SetLock) stage(d *draft) *Error {
	row, err := d.existing(s.Device)
	if err != nil {
		return err
	}
	entry := store.Entry{Kind: EntryUnlock, Device: s.Device, Detail: s.Note}
	if s.Locked {
		entry.Kind = EntryLock
		row.Lock = s.renewing(row.Lock, d.core.now.Wall, d.source)
	} else {
		if err := d.core.checkDeadline("expires", s.Expires); err != nil {
			return err
		}
		if d.blind && d.facts(row, nil).LatchGuarded() {
			return errGuarded(s.Device)
		}
		row.Lock = nil
		d.endFault(row)
	}
	d.setDevice(s.Device, row)
	d.changed(entry)
	return nil
}

// renewing keeps what a second lock does not replace. Once made on site, a lock stays guarded.
func (s SetLock) renewing(old *store.Lock, now time.Time, source store.Source) *store.Lock {
	lock := store.Lock{Since: now, Source: source}
	assign(&lock, old)
	lock.Note = cmp.Or(s.Note, lock.Note)
	if !source.Queued() {
		lock.Source = source
	}
	return &lock
}

// checkDeadline refuses a request that is late, or that may be for all the clock can tell.
func (c *Core) checkDeadline(field string, deadline time.Time) *Error {
	switch {
	case deadline.IsZero():
	case !c.trust.trusted:
		return refuse(CodeUnavailable, field, "clock.cannot_tell_late")
	case !c.now.Wall.Before(deadline):
		return refuse(CodeExpired, field, "deadline.passed", c.local(c.now.Wall).Format(time.RFC3339))
	}
	return nil
}

// holdLocks makes a request's locks take effect although the disk has not
// taken them. They are saved when it recovers. It says if there were any.
func (c *Core) holdLocks(r Request) (held bool) {
	for _, change := range r.Changes {
		plain, _, _ := condition(change)
		s, _ := plain.(SetLock)
		u := c.byID[s.Device]
		if u == nil || !s.Locked {
			continue
		}
		held, u.Lock = true, s.renewing(u.Lock, c.now.Wall, r.Source)
		if d := c.writes.draft; d != nil {
			d.held[u.ID] = u.Lock
		}
		c.record(store.Entry{Kind: EntryLock, Device: u.ID, Source: r.Source, Detail: s.Note})
		u.Changed++
		u.relay.Resend(c.uptime)
		c.save(u)
		c.look(u)
	}
	return held
}
