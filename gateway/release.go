package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// The gateway never walks away from a heater that it switched on. A command
// cannot wait for the disk, so the debt is not written when on is sent.
// Instead a stored rule that can switch on implies it, and the commit that
// removes such a rule records it. The record is corrected afterwards if the
// device is known to be off: a crash in between costs one needless off.

// releaseLimit is how long an unconfirmed off is pursued for its own sake.
const releaseLimit = 7 * 24 * time.Hour

// impliesDebt says that any later start will assume a debt, without a record, to a device that follows s.
func impliesDebt(d *store.Device, s *schedule.Schedule) bool {
	return active(s) != nil && d.QuietUntil.IsZero()
}

// mayHaveLeftOn says whether an earlier run may have left a device on.
func (c *Core) mayHaveLeftOn(row *store.DeviceRow) bool {
	return row.Owed || impliesDebt(&row.Device, c.scheduleOf(&row.Device)) || rules.MayHaveSwitchedOn(c.factsOf(&row.Device, row.Memory), c.now.Wall)
}

// decideDebt decides for now, and keeps the stored debt in step.
func (c *Core) decideDebt(u *unit, f rules.Facts) rules.Decision {
	since := u.memory.ReleaseSince
	d := rules.Decide(f, c.now.Wall, u.relay.Owed())
	switch {
	case d.Reason != devices.ReasonRelease:
		since = time.Time{}
	case !c.trust.trusted: // the seven days neither start nor end
	case since.IsZero():
		since = c.now.Wall
	case c.now.Wall.Sub(since) >= releaseLimit:
		c.settings.Log.Warn("off was not confirmed in 7 days; the device may still be on", "device", u.ID)
		u.relay.SetOwed(false)
		return c.decideDebt(u, f)
	}
	if !since.IsZero() && c.trust.trusted {
		d.Recheck = rules.Earliest(d.Recheck, since.Add(releaseLimit))
	}
	memory := u.memory
	memory.Owed, memory.ReleaseSince = u.relay.Owed() && !impliesDebt(&u.Device, c.scheduleOf(&u.Device)), since
	c.remember(u, memory)
	return d
}

func newOrphan(id devices.ID, address devices.Address) *unit {
	return &unit{Device: store.Device{ID: id, Address: address}, orphan: true}
}

func (c *Core) loadOrphan(storedTopic string, release *store.Release) {
	// The topic moves only if no record tells what the profile was.
	topic := c.commandTopic(release.Address)
	if topic != storedTopic {
		c.writes.releases[storedTopic], c.writes.releases[topic] = struct{}{}, struct{}{}
	}
	if heir := c.byTopic[topic]; heir != nil {
		heir.relay.SetOwed(true)
		c.decideDebt(heir, c.facts(heir)) // so that one commit moves the debt from the release to the device
		c.writes.releases[topic] = struct{}{}
		return
	}
	u := newOrphan(release.Device, release.Address)
	u.memory = store.Memory{Owed: true, ReleaseSince: release.Since}
	u.relay.SetOwed(true)
	c.add(u)
}

// vacate takes a device from its switch, leaving an orphan if that may be on.
func (c *Core) vacate(u *unit) {
	c.remove(u)
	if u.relay.Owed() && c.profile(u.Profile) != nil && c.byTopic[c.commandTopic(u.Address)] == nil {
		orphan := newOrphan(u.ID, u.Address)
		orphan.relay = u.relay
		c.add(orphan)
	}
}

// occupy puts a device on its switch, where it inherits an orphan's debt.
func (c *Core) occupy(u *unit) {
	if orphan := c.byTopic[c.commandTopic(u.Address)]; orphan != nil && orphan.orphan {
		u.relay = orphan.relay
		c.remove(orphan)
	}
	c.add(u)
}

func (c *Core) dropOrphan(u *unit) {
	c.remove(u)
	c.save(u)
}

// releaseAt gives the record that belongs on disk for a command topic, or nil.
func (c *Core) releaseAt(topic string) *store.Release {
	u := c.byTopic[topic]
	if u == nil || !u.orphan {
		return nil
	}
	return u.release()
}

func (u *unit) release() *store.Release {
	return &store.Release{Device: u.ID, Address: u.Address, Since: u.memory.ReleaseSince}
}
