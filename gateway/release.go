package gateway

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/internal/catalog"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/store"
)

// The gateway never walks away from a heater that it switched on: it owes an
// off. A command cannot wait for the disk, so that is not written when on is
// sent. Instead a stored rule that can switch on implies it, and the commit that
// removes such a rule records it. The record is corrected afterwards if the
// device is known to be off: a crash in between costs one needless off.

// releaseLimit is how long an unconfirmed off is pursued for its own sake.
const releaseLimit = 7 * 24 * time.Hour

// decideOwed decides for now, and keeps the stored owed off in step.
func (c *Core) decideOwed(u *unit, f rules.Facts) rules.Decision {
	since := u.memory.ReleaseSince
	d := rules.Decide(f, c.clock.Wall, u.relay.Owed())
	switch {
	case d.Reason != devices.ReasonRelease && (!u.released || !u.memory.Timed):
		since = time.Time{}
	case !c.clock.Trusted(): // the seven days neither start nor end
	case since.IsZero():
		since = c.clock.Wall
	case c.clock.Wall.Sub(since) >= releaseLimit:
		if u.relay.Owed() {
			c.settings.Log.Warn("off was not confirmed in 7 days; the device may still be on", "device", u.ID)
		}
		u.relay.SetOwed(false)
		u.memory.Timed = u.memory.Timed && !u.released
		return c.decideOwed(u, f)
	}
	if !since.IsZero() && c.clock.Trusted() {
		d.Recheck = rules.Earliest(d.Recheck, since.Add(releaseLimit))
	}
	memory := u.memory
	memory.Owed, memory.ReleaseSince = u.relay.Owed() && !c.catalog.ImpliesOwed(&u.Device), since
	c.remember(u, memory)
	return d
}

func newRelease(id devices.ID, address devices.Address) *unit {
	return &unit{Device: store.Device{ID: id, Details: devices.Details{Address: address}}, released: true}
}

func (c *Core) loadRelease(storedTopic string, release *store.Release) {
	// The topic moves if no record tells what the profile was, or with its twins.
	topic := c.catalog.CommandTopic(release.Address)
	if topic != storedTopic {
		c.writes.releases[storedTopic], c.writes.releases[topic] = struct{}{}, struct{}{}
	}
	if heir := c.units.byTopic.at(topic); heir != nil {
		heir.relay.SetOwed(heir.relay.Owed() || !release.Off)
		if release.Timed {
			heir.memory.Timed = true
			c.chores.abandon(release, c.catalog.Profile(release.Address), heir.profile)
			c.save(heir)
		}
		c.decideOwed(heir, c.catalog.Facts(&heir.Device, heir.memory)) // so that one commit moves the owed off from the release to the device
		c.writes.releases[topic] = struct{}{}
		return
	}
	u := newRelease(release.Device, release.Address)
	u.memory = store.Memory{Owed: !release.Off, ReleaseSince: release.Since, Timed: release.Timed}
	u.relay.SetOwed(!release.Off)
	c.add(u)
}

// vacate takes a device from its switch, leaving a release if that may be on or hold a timer.
func (c *Core) vacate(u *unit) {
	c.remove(u)
	if (u.relay.Owed() || u.memory.Timed) && c.catalog.Profile(u.Address) != nil && c.units.byTopic.at(c.catalog.CommandTopic(u.Address)) == nil {
		release := newRelease(u.ID, u.Address)
		release.relay, release.memory.Timed = u.relay, u.memory.Timed
		c.add(release)
	}
}

// occupy puts a device on its switch, where it inherits a release's owed off.
func (c *Core) occupy(u *unit) {
	if release := c.units.byTopic.at(c.catalog.CommandTopic(u.Address)); release != nil && release.released {
		u.relay, u.memory.Timed = release.relay, release.memory.Timed
		c.remove(release)
		c.chores.abandon(release.release(), release.profile, c.catalog.Profile(u.Address))
	}
	c.add(u)
}

// followProfiles follows a start or a change of profiles.
func (c *Core) followProfiles(releases map[string]*store.Release, edits catalog.Edits) {
	c.leaveReleases(releases, edits)
	for _, topic := range sortedKeys(c.units.seconds) {
		for _, u := range c.units.seconds[topic] {
			c.loadRelease(topic, u.release()) // the device that switches the plug owes its off
		}
	}
	arrivals := c.catalog.Arrivals(edits, len(c.units.seconds) > 0)
	for _, id := range sortedKeys(arrivals) {
		u, row := c.units.byID[id], arrivals[id]
		if u.Lock != row.Lock {
			u.Lock, u.Changed = row.Lock, u.Changed+1
			c.save(u)
		}
		c.remember(u, row.Memory)
	}
	unused := c.catalog.Retired()
	for i := 0; i < len(c.units.all) && len(unused) > 0; i++ {
		delete(unused, c.units.all[i].Profile)
	}
	c.catalog.Forget(unused)
}

// promoteSeconds gives each plug that its device has left to one that was second on it.
func (c *Core) promoteSeconds() {
	var units []*unit
	for _, topic := range sortedKeys(c.units.seconds) {
		if holder := c.units.byTopic.at(topic); holder == nil {
			units = append(units, c.units.seconds[topic]...)
		} else if holder.released {
			units = append(append(units, holder), c.units.seconds[topic]...)
		}
	}
	if units != nil {
		c.reroute(units, c.settings.Profiles)
		c.planDay()
	}
}

// leaveReleases has stored releases keep their topics, and each device that may be on leave one behind on its own.
func (c *Core) leaveReleases(releases map[string]*store.Release, edits catalog.Edits) {
	for _, u := range c.units.all {
		if address, left := edits[u.Profile].Left(u.Address); left && !u.released && (u.relay.Owed() || u.memory.Timed) {
			release := u.release()
			release.Address, release.Since, u.memory.Timed = address, time.Time{}, false
			topic := c.catalog.CommandTopic(address)
			releases[topic], c.writes.releases[topic] = release, struct{}{}
		}
	}
	for _, topic := range sortedKeys(releases) {
		release := releases[topic]
		if address, left := edits[release.Profile].Left(release.Address); left {
			release.Address, c.writes.releases[topic] = address, struct{}{}
		}
		c.loadRelease(topic, release)
	}
}
