package health

import "time"

const (
	// onWithoutPower is how long a cold heater is on before it counts as dead.
	onWithoutPower = time.Hour
	// A tank that has drawn nothing for so long, and for so many of its warm-ups,
	// has cooled below its thermostat, however well it is insulated.
	coldAfter   = 12 * time.Hour
	coldWarmUps = 12
	// blindSpot is the longest absence in which a plug is taken not to have heated.
	blindSpot = 5 * time.Minute
	// A counter shows a draw once it is ahead of the readings by more than a coarse
	// step. The readings may be low by a share, and by their rounding.
	counterStepKWh           = 0.011
	readingShare, roundWatts = 1.1, 1
)

// idle looks for a heater that draws nothing when it must.
type idle struct {
	raised bool
	// works says that the meter has measured something. One that is not set up says 0 for ever.
	works      bool
	watts      float64       // at the last reading, and so perhaps until the next
	unseenKWh  float64       // counted since it last drew, beyond what the readings explain
	since      time.Duration // when it may last have drawn
	onSince    time.Duration
	blindSince time.Duration
}

func (i *idle) sees(now time.Duration) {
	if now-i.blindSince > blindSpot {
		i.since = now
	}
}

// count finds the draws that fell between two readings of power.
func (i *idle) count(was, is mark) {
	i.works = i.works || is.kWh > 0
	if !was.known || is.kWh < was.kWh {
		return
	}
	i.unseenKWh += is.kWh - was.kWh - (readingShare*i.watts+roundWatts)/1000*(is.at-was.at).Hours()
	if i.unseenKWh > counterStepKWh {
		i.drew(is.at)
	}
}

func (i *idle) drew(now time.Duration) { i.since, i.unseenKWh, i.raised = now, 0, false }

func (i *idle) take(now time.Duration, watts float64, on bool, warmUp time.Duration) {
	i.works = i.works || watts > 0
	if max(watts, i.watts) > DrawWatts {
		i.drew(now)
	}
	i.watts = watts
	i.raised = i.raised || on && now >= i.due(warmUp)
}

func (i *idle) due(warmUp time.Duration) time.Duration {
	if i.raised || i.watts > DrawWatts || !i.works {
		return never
	}
	return max(i.onSince, i.since+max(coldAfter, coldWarmUps*warmUp)) + onWithoutPower
}
