package gateway

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/gateway/internal/alerts"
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
	due  clock.Instant // when the alert is due; never if it is not
	// recheck, unless zero, is when the finding changes by itself.
	recheck clock.Instant
	detail  words.Phrase
}

var (
	well    = finding{well: true, due: clock.Never}
	unknown = finding{due: clock.Never}
)

// scene is what a unit is examined against.
type scene struct {
	now    clock.Instant
	linkUp bool
	clock  *clock.Timeline
}

type watch struct {
	kind    api.AlertKind
	set     alerts.Set
	examine func(*unit, scene) finding
}

func watchOf(kind api.AlertKind, examine func(*unit, scene) finding) watch {
	return watch{kind, alerts.SetOf(kind), examine}
}

// watches has an entry for each alert about one device.
var watches = [...]watch{
	watchOf(api.AlertStuckOn, examineStuckOn),
	watchOf(api.AlertNeverRests, examineNeverRests),
	watchOf(api.AlertNoPower, examineNoPower),
	watchOf(api.AlertFault, examineFault),
	watchOf(api.AlertButton, examineButton),
	watchOf(api.AlertFlapping, examineFlapping),
	watchOf(api.AlertOffline, examinePresence),
	watchOf(api.AlertUnconfirmed, examineConfirmation),
	watchOf(api.AlertLate, examineLateness),
}

// watch raises and clears a unit's alerts, and says when to look again.
func (c *Core) watch(u *unit) clock.Instant {
	wake := clock.Never
	for i := range watches {
		w := &watches[i]
		f := w.examine(u, scene{c.clock.Uptime, c.deviceLinkUp, c.clock})
		if u.released && !u.relay.Owed() {
			f = well // it is off, and stays only to have its timer cleared
		}
		if f.recheck != 0 {
			wake = min(wake, f.recheck)
		}
		switch stands := u.alerts&w.set != 0; {
		case stands && f.well:
			u.alerts &^= w.set
			c.alerts.Clear(c.alertOn(u, w.kind))
		case stands:
		case f.due <= c.clock.Uptime:
			u.alerts |= w.set
			c.alerts.Raise(c.alertOn(u, w.kind), f.detail)
		default:
			wake = min(wake, f.due)
		}
	}
	return wake
}

func examineFault(u *unit, _ scene) finding {
	if u.memory.Fault == nil {
		return well
	}
	return finding{detail: api.FaultCause(u.memory.Fault.Cause)}
}

func examineButton(u *unit, _ scene) finding { return dueIf(u.memory.Hold.Is(devices.Off)) }

// flapMemory is how long after a start a device must last to clear its alert.
const flapMemory = 5 * time.Minute

func examineFlapping(u *unit, s scene) finding {
	switch {
	case u.relay.Flapping(s.now):
		return finding{recheck: u.relay.CalmAt()}
	case s.now < flapMemory && u.alerts != 0:
		return finding{due: clock.Never, recheck: flapMemory}
	}
	return well
}

// examinePresence leaves the devices behind a dead bridge to the bridge's alert.
// One that keeps coming and going keeps its alert, since each change is a write.
func examinePresence(u *unit, s scene) finding {
	switch presence := u.relay.Presence(); {
	case presence == devices.Online || u.relay.Confirmed():
		return finding{well: !u.relay.Chattering(s.now), due: clock.Never}
	case presence == devices.Offline && s.linkUp && !u.relay.CutOff():
		return finding{due: u.relay.OfflineSince() + offlineAfter}
	}
	return unknown
}

// examineConfirmation is silent while a lost broker, an offline device or a stuck relay is the cause.
func examineConfirmation(u *unit, s scene) finding {
	switch since, waiting := u.relay.WaitingSince(); {
	case u.relay.Confirmed() || u.relay.Wanted() == devices.None || u.relay.Absent():
		return well
	case u.relay.Wanted() == devices.Off && u.verdict().StuckOn:
		return well
	case u.profile == nil:
		return finding{detail: words.Say("device.unreachable", u.Profile)}
	case waiting && s.linkUp:
		return finding{due: since + unconfirmedAfter}
	}
	return unknown
}

func (c *Core) alertOn(u *unit, kind api.AlertKind) alerts.ID {
	if u.released {
		return alerts.ID{Kind: kind, Device: u.ID, Subject: c.catalog.CommandTopic(u.Address)}
	}
	return alerts.ID{Kind: kind, Device: u.ID}
}

// adoptAlerts hands each stored alert to its unit, or clears it if that has gone.
func (c *Core) adoptAlerts() {
	for _, w := range watches {
		for _, id := range c.alerts.Standing(w.kind) {
			u := c.units.byID[id.Device]
			if id.Subject != "" {
				u = c.units.byTopic.at(id.Subject)
			}
			isNode := func(p *devices.Profile) bool {
				return c.routes.nodes[devices.Address{Profile: p.Name, Topic: id.Subject}] != nil
			}
			switch {
			case u != nil && c.alertOn(u, w.kind) == id:
				u.alerts |= w.set
			case id.Device != "" || !slices.ContainsFunc(c.routes.profiles, isNode):
				c.alerts.Clear(id)
			}
		}
	}
}
