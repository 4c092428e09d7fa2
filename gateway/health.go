package gateway

import (
	"math"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/gateway/internal/alerts"
	"github.com/tapwheel/tapwheel/gateway/internal/catalog"
	"github.com/tapwheel/tapwheel/health"
	"github.com/tapwheel/tapwheel/words"
)

var (
	stuckOnSet    = alerts.SetOf(api.AlertStuckOn)
	noPowerSet    = alerts.SetOf(api.AlertNoPower)
	neverRestsSet = alerts.SetOf(api.AlertNeverRests)
)

// warmUpLasts is how long an estimate of a warm-up is reused. It is too dear to make for each reading.
const warmUpLasts = 15 * time.Minute

// monitor is a unit's [health.Monitor], with the warm-up that it judges by.
type monitor struct {
	*health.Monitor
	warmUp  time.Duration
	renewAt clock.Instant
}

// monitors tells each unit's monitor what happens, and asks for the readings that it wants.
type monitors struct {
	clock *clock.Timeline
	asks  unitQueue
}

// of gives a unit's monitor, which it starts if need be.
func (ms *monitors) of(u *unit) *monitor {
	if u.health == nil {
		u.health = &monitor{Monitor: health.NewMonitor(ms.clock.Uptime, &u.profile.Metering, u.relay.Reported(), u.heard, u.standing())}
		if u.Lock != nil {
			u.health.Check(ms.clock.Uptime)
		}
	}
	if ms.clock.Uptime >= u.health.renewAt {
		u.health.warmUp, u.health.renewAt = u.heater.Longest(ms.clock.Wall), ms.clock.Uptime+warmUpLasts
	}
	return u.health
}

// hear takes a live message, once the relay has.
func (ms *monitors) hear(u *unit, reading devices.Reading) {
	now := ms.clock.Uptime
	refuses := reading.State == devices.On && u.relay.Wanted() == devices.Off && u.relay.KnownOn() && u.relay.Attempts() > 0
	if u.health == nil && !refuses && !reading.Power.Known {
		return
	}
	m := ms.of(u)
	m.Follow(now, u.relay.Wanted(), u.relay.Reported())
	m.Take(now, devices.Readings{Power: reading.Power, Energy: reading.Energy}, m.warmUp)
	if refuses {
		m.AnsweredOn(now)
	}
}

// check asks for a fresh reading. A plug that tells its power only when asked
// for that is asked even if it is not known to have a meter.
func (ms *monitors) check(u *unit) {
	if u.profile != nil && (u.health != nil || u.profile.Spec.Meter.QueryTopic != "" && !u.profile.Metering.Cached) {
		ms.of(u).Check(ms.clock.Uptime)
	}
}

// follow brings a unit's monitor up to date, and says when to do so again.
func (ms *monitors) follow(u *unit, linkUp bool) clock.Instant {
	now := ms.clock.Uptime
	if u.profile == nil || u.health == nil && u.standing() == (health.Verdict{}) {
		u.relay.Dispute(now, false)
		return clock.Never
	}
	m, reported := ms.of(u), u.relay.Reported()
	if !linkUp {
		reported = devices.None
	}
	m.Follow(now, u.relay.Wanted(), reported)
	if m.Advance(now, m.warmUp) {
		ms.asks.push(u)
	}
	u.relay.Dispute(now, m.DrawsWhileOff())
	if u.meter != nil && u.meter.Latest.Power != m.Power() {
		u.meter.Take(now, devices.Readings{Power: m.Power()})
	}
	if due, ok := m.Due(m.warmUp); ok {
		return due
	}
	return clock.Never
}

// nextAsk gives a message that asks for a reading. It switches nothing on.
func (ms *monitors) nextAsk(known *catalog.Catalog) (Outgoing, bool) {
	for u := ms.asks.pop(); u != nil; u = ms.asks.pop() {
		if u.profile == nil {
			continue
		}
		command := devices.Command{Device: u.ID, Topic: u.Topic, State: u.relay.Wanted(), Reason: u.reason(), At: known.Shown(&u.Device, ms.clock.Wall)}
		if ask, ok := u.profile.MeterQuery(&command); ok {
			return Outgoing{Message: ask}, true
		}
	}
	return Outgoing{}, false
}

// power is the current reading.
func (u *unit) power() devices.Amount {
	if u.health == nil {
		return devices.Amount{}
	}
	return u.health.Power()
}

// standing is the verdict that a unit's alerts give.
func (u *unit) standing() health.Verdict {
	return health.Verdict{StuckOn: u.alerts&stuckOnSet != 0, NoPower: u.alerts&noPowerSet != 0, NeverRests: u.alerts&neverRestsSet != 0}
}

func (u *unit) verdict() health.Verdict {
	if u.health == nil {
		return u.standing()
	}
	return u.health.Verdict()
}

// powerCheck is what the meter says of an off.
func (u *unit) powerCheck() api.PowerCheck {
	switch m := u.health; {
	case m == nil || u.relay.Wanted() != devices.Off || u.relay.Reported() != devices.Off:
		return ""
	case m.Checking():
		return api.PowerAwaited
	case m.DrawsWhileOff() || m.Power().Value > health.DrawWatts:
		return api.PowerFlows
	case m.Power().Known:
		return api.PowerStopped
	case m.Metered():
		return api.PowerUnread
	}
	return ""
}

func examineStuckOn(u *unit, _ scene) finding {
	switch watts := math.Round(u.power().Value); {
	case !u.verdict().StuckOn:
		return well
	case u.standing().StuckOn:
		return unknown
	case !u.health.DrawsWhileOff():
		return finding{detail: words.Say("health.answers_on")}
	default:
		return finding{detail: words.Say("health.draws", int(watts))}
	}
}

func examineNoPower(u *unit, _ scene) finding { return dueIf(u.verdict().NoPower) }

func examineNeverRests(u *unit, _ scene) finding { return dueIf(u.verdict().NeverRests) }

func dueIf(wrong bool) finding {
	if wrong {
		return finding{}
	}
	return well
}
