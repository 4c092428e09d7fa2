package health

import "time"

const (
	// heatingWatts is more than a dispenser's cooler or keep-warm element, which may run all day.
	heatingWatts = 200
	// A run is too long after so many warm-ups, and at least so long.
	runWarmUps = 3
	leastRun   = 2 * time.Hour
	// A counter shows a pause if it falls behind this share of the run's lowest
	// power, by more than a coarse counter's step and a late one's delay.
	steadyShare  = 0.95
	runSlackKWh  = 0.1
	counterDelay = time.Minute
)

// run looks for a heater that never rests. Its hours may be too short for that
// to show in one stretch, so stretches that should each have ended in a rest add up.
type run struct {
	raised  bool
	heating spell
	lowest  float64 // W
	first   mark    // the counter as the run began
	// A stretch counts once it has lasted enough, and earlier is the length of those before this one.
	enough, earlier time.Duration
}

func (r *run) end(now time.Duration) {
	earlier := r.earlier
	if lasted := r.heating.lasted(now); r.enough > 0 && lasted >= r.enough {
		earlier += lasted
	}
	*r = run{raised: r.raised, earlier: earlier}
}

func (r *run) take(now time.Duration, watts float64, counter mark, warmUp time.Duration) {
	if watts <= heatingWatts {
		*r = run{}
		return
	}
	if !r.heating.begun {
		r.heating, r.lowest, r.first = spell{now, true}, watts, mark{counter.kWh, now, counter.known}
	}
	r.lowest = min(r.lowest, watts)
	r.enough = max(leastRun, warmUp)
	r.raised = r.raised || now >= r.due(warmUp)
}

// count finds the pauses that fell between two readings of power.
func (r *run) count(counter mark) {
	switch expected := steadyShare * r.lowest / 1000 * (counter.at - r.first.at - counterDelay).Hours(); {
	case !r.heating.begun:
	case !r.first.known || counter.kWh < r.first.kWh:
		r.first = counter
	case counter.kWh-r.first.kWh+runSlackKWh < expected:
		*r = run{raised: r.raised}
	}
}

func (r *run) due(warmUp time.Duration) time.Duration {
	if r.raised || !r.heating.begun {
		return never
	}
	return r.heating.since + max(leastRun, warmUp, runWarmUps*warmUp-r.earlier)
}
