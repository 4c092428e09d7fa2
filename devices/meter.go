package devices

import (
	"math"
	"time"
)

// meterPause is how long small changes of a reading go unpublished. Some plugs
// report every few seconds, and the uplink may be metered.
const meterPause = 5 * time.Minute

// Readings is a device's power in W, and its energy counter in kWh.
type Readings struct {
	Power  Amount `json:"power_w"`
	Energy Amount `json:"energy_kwh"`
}

// Meter keeps a device's readings.
type Meter struct {
	Latest Readings
	// Notable is Latest as of the last change that was worth publishing.
	Notable Readings
	notedAt time.Duration
	// Shown is what was last published. Until QuietUntil, Notable goes only with another change.
	Shown      Readings
	QuietUntil time.Duration

	Counter Counter
}

// Take records the power that is current, if any is, and the counter if it was read.
func (m *Meter) Take(now time.Duration, r Readings) {
	m.Latest.Power = r.Power
	if r.Energy.Known {
		m.Latest.Energy = r.Energy
	}
	was, is := m.Notable, m.Latest
	jumped := math.Abs(is.Power.Value-was.Power.Value) > max(20, was.Power.Value/5)
	if jumped || is.Power.Known != was.Power.Known || is.Energy.Known != was.Energy.Known || now-m.notedAt >= meterPause {
		m.Notable, m.notedAt = is, now
	}
}
