package simtank

import (
	"math"
	"math/rand/v2"
	"time"
)

// Habit is how a kind of plug measures power, and when it tells.
type Habit struct {
	Period  time.Duration // it reports at least this often; 0 if a steady load is never reported
	Change  float64       // it reports a change of so many W; 0 if it does not
	Gap     time.Duration // but no sooner than this after its last report
	Lag     time.Duration // its reading is of the load this long ago
	Answers bool          // it measures when asked, and does not give the value last reported
}

// Plugs as they leave the factory, unless said. The periods follow the makers'
// documents. The lags are assumed.
var (
	Tasmota      = Habit{Period: 5 * time.Minute, Lag: 3 * time.Second, Answers: true}
	TasmotaDelta = Habit{Period: 5 * time.Minute, Change: 50, Gap: time.Second, Lag: 3 * time.Second, Answers: true} // with PowerDelta set
	Shelly1      = Habit{Period: 30 * time.Second, Lag: 2 * time.Second, Answers: true}
	Shelly2      = Habit{Change: 50, Gap: 2 * time.Second, Lag: time.Second, Answers: true}
	Zigbee       = Habit{Period: time.Hour, Change: 50, Gap: 10 * time.Second, Lag: 5 * time.Second, Answers: true}
	ZigbeePolled = Habit{Period: time.Minute, Lag: 5 * time.Second}
	ESPHome      = Habit{Period: time.Minute, Lag: 30 * time.Second} // it averages over its period
	OpenBeken    = Habit{Period: time.Minute, Change: 50, Gap: 5 * time.Second, Lag: 2 * time.Second}
)

// meterNoise is the standard deviation of a reading, as a share of it: the mains wander.
const meterNoise = 0.02

// Meter is a plug's view of a load. Times are from any fixed start, and never go back.
type Meter struct {
	Habit
	random *rand.Rand

	coming   []change // not yet visible through the lag
	visible  float64
	told     float64 // the load that was last reported, without noise
	reported float64
	toldAt   time.Duration
	periodAt time.Duration
}

type change struct {
	at    time.Duration
	watts float64
}

// NewMeter starts at a random point of its period. With a nil random it starts
// at the beginning, and has no noise.
func NewMeter(habit Habit, random *rand.Rand) *Meter {
	m := &Meter{Habit: habit, random: random, periodAt: habit.Period}
	if habit.Period == 0 {
		m.periodAt = Never
	} else if random != nil {
		m.periodAt = time.Duration(random.Int64N(int64(habit.Period)))
	}
	return m
}

// Load tells the meter what is drawn from now on.
func (m *Meter) Load(now time.Duration, watts float64) {
	last := m.visible
	if len(m.coming) > 0 {
		last = m.coming[len(m.coming)-1].watts
	}
	if watts != last {
		m.coming = append(m.coming, change{now + m.Lag, watts})
	}
}

// Next is the time at which to call Report, or Never.
func (m *Meter) Next() time.Duration {
	next := m.periodAt
	if len(m.coming) > 0 {
		next = min(next, m.coming[0].at)
	}
	if m.changed() {
		next = min(next, m.toldAt+m.Gap)
	}
	return next
}

func (m *Meter) changed() bool { return m.Change > 0 && math.Abs(m.visible-m.told) >= m.Change }

func (m *Meter) catchUp(now time.Duration) {
	for len(m.coming) > 0 && m.coming[0].at <= now {
		m.visible, m.toldAt = m.coming[0].watts, max(m.toldAt, m.coming[0].at-m.Gap)
		m.coming = m.coming[1:]
	}
}

// Report gives the reading that the plug sends unasked, if one is due.
func (m *Meter) Report(now time.Duration) (watts float64, due bool) {
	m.catchUp(now)
	if now >= m.periodAt {
		m.periodAt = now + m.Period
	} else if !m.changed() || now < m.toldAt+m.Gap {
		return 0, false
	}
	m.told, m.toldAt, m.reported = m.visible, now, m.measure()
	return m.reported, true
}

// Ask gives the reading that goes with an answer. Unless the plug Answers, it
// is the one last reported, as from a bridge's cache.
func (m *Meter) Ask(now time.Duration) float64 {
	if !m.Answers {
		return m.reported
	}
	m.catchUp(now)
	return m.measure()
}

func (m *Meter) measure() float64 {
	if m.random == nil {
		return m.visible
	}
	return math.Round(m.visible*(1+meterNoise*m.random.NormFloat64())*10) / 10
}
