// Package health judges a heater by the power that it draws.
//
// A false alarm costs trust. So only a current reading is judged, a verdict
// needs a reading taken when it is due, and a gap in the readings proves
// nothing. Times are offsets on any clock that never steps.
package health

import (
	"math"
	"time"

	"github.com/tapwheel/tapwheel/devices"
)

// DrawWatts is the most that lamps, electronics and a meter's noise come to.
const DrawWatts = 50

const never = time.Duration(math.MaxInt64)

// Verdict is what is wrong with a heater. Each part stands until it is disproved.
type Verdict struct {
	// StuckOn says that it runs although off is wanted.
	StuckOn bool
	// NoPower says that it is on and cold, and draws nothing.
	NoPower bool
	// NeverRests says that it has heated for far longer than a tankful takes.
	NeverRests bool
}

// Monitor watches one heater.
type Monitor struct {
	gauge   gauge
	stuck   stuck
	idle    idle
	run     run
	counter mark // the energy counter as last heard

	wanted devices.State
}

// mark is a value of an energy counter.
type mark struct {
	kWh   float64
	at    time.Duration
	known bool
}

// NewMonitor starts with a plug that has been in a state since switchedAt or
// longer, and with the verdict that stood before a restart.
func NewMonitor(now time.Duration, kind *devices.Metering, state devices.State, switchedAt time.Duration, standing Verdict) *Monitor {
	m := &Monitor{
		gauge: gauge{kind: kind, state: state, switchedAt: switchedAt, nextAsk: never, checkEnd: never},
		idle:  idle{raised: standing.NoPower, since: now, onSince: now, blindSince: now},
		run:   run{raised: standing.NeverRests},
	}
	if standing.StuckOn {
		m.stuck = stuck{raised: true, inherited: true, bouts: 1}
		m.gauge.metered = true // until its silence shows otherwise
		m.gauge.switched(now, state)
	}
	return m
}

// Verdict is what is wrong now.
func (m *Monitor) Verdict() Verdict {
	return Verdict{StuckOn: m.stuck.raised, NoPower: m.idle.raised, NeverRests: m.run.raised}
}

// Power is the current reading: one that is neither from before the last
// switching nor too old for its kind of plug.
func (m *Monitor) Power() devices.Amount {
	if !m.gauge.current {
		return devices.Amount{}
	}
	return devices.Amount{Value: m.gauge.watts, Known: true}
}

// Follow takes the wanted state and the reported one, which is None while the plug is away.
func (m *Monitor) Follow(now time.Duration, wanted, reported devices.State) {
	m.wanted = wanted
	if reported != m.gauge.state {
		if reported == devices.None {
			m.stuck.unplugged()
			m.idle.blindSince = now
		} else if m.gauge.state == devices.None {
			m.idle.sees(now)
		}
		m.gauge.switched(now, reported)
		m.run.end(now)
		m.stuck.switched(now, reported)
		m.idle.onSince = now
	}
	if wanted == devices.On {
		m.stuck.drawing.end()
	}
	if wanted != devices.Off {
		m.stuck.refusing.end()
	}
}

// AnsweredOn takes a live report of on that came after a command for off.
func (m *Monitor) AnsweredOn(now time.Duration) { m.stuck.answeredOn(now) }

// DrawsWhileOff says that the plug's off is not to be believed.
func (m *Monitor) DrawsWhileOff() bool { return m.stuck.raised && m.stuck.bouts > 0 }

// Metered says that the plug has given a reading of power.
func (m *Monitor) Metered() bool { return m.gauge.metered }

// Take judges the amounts in a live message. warmUp is how long the tank takes to heat from cold.
func (m *Monitor) Take(now time.Duration, reading devices.Readings, warmUp time.Duration) {
	if reading.Energy.Known {
		counter := mark{reading.Energy.Value, now, true}
		m.idle.count(m.counter, counter)
		if counter.kWh != m.counter.kWh {
			m.run.count(counter)
		}
		m.counter = counter
	}
	if !reading.Power.Known || !m.gauge.take(now, reading.Power.Value) {
		return
	}
	m.stuck.inherited = false
	watts, state := reading.Power.Value, m.gauge.state
	m.idle.take(now, watts, state == devices.On, warmUp)
	switch {
	case state == devices.On && (watts > heatingWatts || m.gauge.settled(now)):
		m.run.take(now, watts, m.counter, warmUp)
	case state == devices.Off && watts <= DrawWatts:
		m.stuck.quiet(now)
	case state == devices.Off && m.wanted != devices.On:
		m.stuck.drew(now, m.counter)
		m.gauge.askAt(now + m.stuck.pause())
	}
}

// Due is when [Monitor.Advance] has something to do, if it has.
func (m *Monitor) Due(warmUp time.Duration) (time.Duration, bool) {
	due := min(m.askDue(warmUp), m.gauge.expiry(), m.gauge.checkEnd, m.stuck.due(&m.gauge), m.pardonDue())
	return due, due != never
}

// askDue is when a reading is needed: to keep one current, or for a verdict.
func (m *Monitor) askDue(warmUp time.Duration) time.Duration {
	if m.gauge.state != devices.On {
		return m.gauge.askDue(never)
	}
	return m.gauge.askDue(min(m.idle.due(warmUp), m.run.due(warmUp)))
}

// Advance lets time pass, and says if the plug is to be asked for a reading now.
func (m *Monitor) Advance(now, warmUp time.Duration) (ask bool) {
	if now >= m.gauge.expiry() {
		m.gauge.outdate(now)
		m.run.end(now)
	}
	if now >= m.gauge.checkEnd {
		m.gauge.checkEnd = never
	}
	if now >= m.stuck.due(&m.gauge) {
		m.stuck.raise()
	}
	if now >= m.pardonDue() {
		m.stuck, m.gauge.metered = stuck{}, false
	}
	ask = now >= m.askDue(warmUp)
	if ask {
		m.gauge.asked(now)
	}
	return ask
}

// pardonDue is when a plug that was stuck before a restart, and now says off,
// has given no reading for so long that it has no meter.
func (m *Monitor) pardonDue() time.Duration {
	if !m.stuck.inherited || m.gauge.state != devices.Off {
		return never
	}
	return m.gauge.switchedAt + m.gauge.kind.Lag + m.gauge.longestWait()
}

// Check asks for a fresh reading with the plug off, where a plug can be asked.
func (m *Monitor) Check(now time.Duration) { m.gauge.check(now) }

// Checking says that the reading of [Monitor.Check] is still awaited.
func (m *Monitor) Checking() bool { return m.gauge.checkEnd != never }
