package gateway

import (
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
		row.Lock = s.renewing(row.Lock, d.core.now.Wall)
	} else {
		if err := d.core.checkDeadline("expires", s.Expires); err != nil {
			return err
		}
		if row.Lock = nil; row.Fault != nil {
			d.end(row, endsFault)
		}
	}
	d.setDevice(s.Device, row)
	d.changed(entry)
	return nil
}

// renewing keeps what a second lock does not replace.
func (s SetLock) renewing(old *store.Lock, now time.Time) *store.Lock {
	lock := store.Lock{Since: now}
	if assign(&lock, old); s.Note != "" {
		lock.Note = s.Note
	}
	return &lock
}

// checkDeadline refuses a request that is late, or that may be for all the clock can tell.
func (c *Core) checkDeadline(field string, deadline time.Time) *Error {
	switch {
	case deadline.IsZero():
	case !c.trust.trusted:
		return Errorf(CodeUnavailable, field, "the gateway's clock is not trusted, so it cannot tell if this is late; use its command line, or send this again later")
	case !c.now.Wall.Before(deadline):
		return Errorf(CodeExpired, field, "has passed, as it is %s here; send a new request if this is still wanted", c.local(c.now.Wall).Format(time.RFC3339))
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
		held, u.Lock = true, s.renewing(u.Lock, c.now.Wall)
		if d := c.writes.draft; d != nil {
			d.held[u.ID] = u.Lock
		}
		c.record(store.Entry{Kind: EntryLock, Device: u.ID, Source: r.Source, Detail: s.Note})
		c.save(u)
		c.look(u)
	}
	return held
}
