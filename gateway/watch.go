package gateway

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

const (
	unconfirmedAfter = 5 * time.Minute
	// offlineAfter lets a device reconnect without an alert.
	offlineAfter = 5 * time.Second
)

// finding is the state of one thing that can be wrong with a device. Between
// well and due lies "not known yet", which leaves an alert as it is.
type finding struct {
	well bool
	due  instant // when the alert is due; never if it is not
	// recheck, unless zero, is when the finding changes by itself.
	recheck instant
	detail  string
}

var (
	well    = finding{well: true, due: never}
	unknown = finding{due: never}
)

// watches has an entry for each alert about one device.
var watches = [...]struct {
	kind    AlertKind
	examine func(*Core, *unit) finding
}{
	{AlertFault, (*Core).examineFault},
	{AlertButton, (*Core).examineButton},
	{AlertFlapping, (*Core).examineFlapping},
	{AlertOffline, (*Core).examinePresence},
	{AlertUnconfirmed, (*Core).examineConfirmation},
}

// watch raises and clears a unit's alerts, and says when to look again.
func (c *Core) watch(u *unit) instant {
	wake := never
	for i, w := range watches {
		bit := uint8(1) << i
		f := w.examine(c, u)
		if f.recheck != 0 {
			wake = min(wake, f.recheck)
		}
		switch stands := u.alerts&bit != 0; {
		case stands && f.well:
			u.alerts &^= bit
			c.clear(c.alertOn(u, w.kind))
		case stands:
		case f.due <= c.uptime:
			u.alerts |= bit
			c.raise(c.alertOn(u, w.kind), f.detail)
		default:
			wake = min(wake, f.due)
		}
	}
	return wake
}

func (*Core) examineFault(u *unit) finding {
	if u.memory.Fault == nil {
		return well
	}
	return finding{detail: u.memory.Fault.Cause}
}

func (*Core) examineButton(u *unit) finding {
	if u.memory.Hold == nil || u.memory.Hold.State != devices.Off {
		return well
	}
	return finding{}
}

// flapMemory is how long after a start a device must last to clear its alert.
const flapMemory = 5 * time.Minute

func (c *Core) examineFlapping(u *unit) finding {
	switch {
	case u.relay.Flapping(c.uptime):
		return finding{recheck: u.relay.CalmAt()}
	case c.uptime < flapMemory && u.alerts != 0:
		return finding{due: never, recheck: flapMemory}
	}
	return well
}

// examinePresence leaves the devices behind a dead bridge to the bridge's alert.
// One that keeps coming and going keeps its alert, since each change is a write.
func (c *Core) examinePresence(u *unit) finding {
	switch presence := u.relay.Presence(); {
	case presence == devices.Online || u.relay.Confirmed():
		return finding{well: !u.relay.Chattering(c.uptime), due: never}
	case presence == devices.Offline && c.deviceLinkUp && !u.relay.CutOff():
		return finding{due: u.relay.OfflineSince() + offlineAfter}
	}
	return unknown
}

// examineConfirmation is silent while a lost broker or an offline device is the cause.
func (c *Core) examineConfirmation(u *unit) finding {
	switch since, waiting := u.relay.WaitingSince(); {
	case u.relay.Confirmed() || u.relay.Wanted() == devices.None || u.relay.Absent():
		return well
	case u.profile == nil:
		return finding{detail: words.Say("device.unreachable", u.Profile).String()}
	case waiting && c.deviceLinkUp:
		return finding{due: since + unconfirmedAfter}
	}
	return unknown
}

func (c *Core) alertOn(u *unit, kind AlertKind) alertID {
	if u.orphan {
		return alertID{kind, u.ID, c.commandTopic(u.Address)}
	}
	return alertID{kind: kind, device: u.ID}
}

// unwatch clears the alerts of a unit that is going.
func (c *Core) unwatch(u *unit) {
	for i, w := range watches {
		if u.alerts&(1<<i) != 0 {
			c.clear(c.alertOn(u, w.kind))
		}
	}
}

// adopt hands a stored alert to its unit, or clears it if that has gone.
func (c *Core) adopt(a *store.Alert) {
	if a.Device == "" {
		hasHub := func(p *devices.Profile) bool {
			return c.routes.hubs[devices.Address{Profile: p.Name, Topic: a.Subject}] != nil
		}
		if AlertKind(a.Kind) == AlertOffline && !slices.ContainsFunc(c.routes.profiles, hasHub) {
			c.clear(idOf(a))
		}
		return
	}
	u := c.byID[a.Device]
	if a.Subject != "" {
		u = c.byTopic[a.Subject]
	}
	for i, w := range watches {
		if u != nil && c.alertOn(u, w.kind) == idOf(a) {
			u.alerts |= 1 << i
			return
		}
	}
	c.clear(idOf(a))
}
