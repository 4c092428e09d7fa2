package warmup

import "time"

// Settle is how long after an on a reading may still be of the time before it.
const Settle = 5 * time.Second

const (
	// A heater rests at up to idleWatts, or up to a quarter of its peak: some keep warm, or also cool.
	idleWatts, idleShare = 50, 4
	// longestLag is how old a reading may be, from a meter that averages.
	longestLag = 90 * time.Second
	// longestRun is beyond any warm-up: it is a leak, or a stuck thermostat.
	longestRun = 6 * time.Hour
	// longestPause is the longest break after which a warm-up goes on where it stopped.
	longestPause = time.Hour
	// longestSilence is how long a working meter may leave a run unreported.
	longestSilence = 30 * time.Minute
)

// Moment is one instant on two clocks.
type Moment struct {
	Wall time.Time
	// Steady is an offset on a clock that never steps.
	Steady time.Duration
}

// Heater follows one heater's relay and power, and keeps its Record.
type Heater struct {
	Record

	switched time.Duration // when it last went on or off
	readAt   time.Duration // when power was read
	began    time.Duration // when the present spell of drawing did
	heated   time.Duration // in this warm-up, before the present run
	wasOff   time.Duration // before this warm-up; 0 if it is to teach nothing

	power, peak int // in this run
	settledPeak int // in any run, leaving out its first readings, which may be of part of a second

	on, seenOff bool
	metered     bool
	lags        bool // it has shown a cold heater resting, and then drawing
	read        bool // power is of this run, and still stands
	rested      bool // in this run
	changed     bool
}

// On says that the relay is, or may be, closed.
func (h *Heater) On() bool { return h.on }

// Rested says that the water has got hot since the relay closed.
func (h *Heater) Rested() bool { return h.on && h.rested }

// Metered says that it has been reporting its power.
func (h *Heater) Metered() bool { return h.metered }

// Changed says, once, that the Record is worth storing again.
func (h *Heater) Changed() bool {
	changed := h.changed
	h.changed = false
	return changed
}

// Begin records the opening for which it is warming up.
func (h *Heater) Begin(opening time.Time) {
	h.For, h.changed = opening, h.changed || !h.For.Equal(opening)
}

// SwitchedOn starts a run. One that follows no off is of unknown age, and teaches nothing.
func (h *Heater) SwitchedOn(now Moment) {
	pause := now.Steady - h.switched
	switch {
	case h.on || !h.seenOff:
		h.heated, h.wasOff = 0, 0
	case h.heated > 0 && pause > longestPause:
		h.heated, h.wasOff = 0, 0 // it is neither hot nor as cold as its time off says
	case h.heated > 0:
	case h.Hot.IsZero():
		h.wasOff = pause
	default:
		h.wasOff = now.Wall.Sub(h.Hot)
	}
	h.on, h.switched, h.began, h.readAt = true, now.Steady, now.Steady, now.Steady
	h.read, h.rested, h.power, h.peak = false, false, 0, 0
}

// SwitchedOff ends a run, if there is one.
func (h *Heater) SwitchedOff(now Moment) {
	if h.on {
		run := now.Steady - h.switched
		h.metered = h.metered && (h.readAt > h.switched || h.peak > 0 || run < longestSilence)
		if h.heated += run; h.rested {
			h.heated = 0
		}
		if h.rested && h.read && !h.broken() {
			h.Hot, h.changed = now.Wall, true
		}
	}
	if h.on || !h.seenOff {
		h.switched, h.read = now.Steady, false
	}
	h.on, h.seenOff = false, true
}

// broken says that it has drawn nothing, although it should have cooled.
func (h *Heater) broken() bool { return h.peak == 0 && h.wasOff >= bands[2] }

// Lost says that readings may have been missed, so this warm-up teaches nothing.
func (h *Heater) Lost() { h.wasOff, h.read = 0, false }

// Distrust says that the wall clock may be wrong, so this warm-up teaches nothing.
func (h *Heater) Distrust() { h.wasOff = 0 }

// Read takes a live reading of its power.
func (h *Heater) Read(now Moment, watts int) {
	h.metered = true
	age, draws := now.Steady-h.switched, h.draws(watts)
	settled := age >= Settle
	switch {
	case !h.on:
		h.power, h.read, h.readAt = watts, settled, now.Steady
		return
	case !draws && (!settled || (h.lags && h.peak == 0 && age < longestLag)):
		return
	case draws && h.rested && h.peak == 0 && age < longestLag:
		h.rested, h.lags = false, h.lags || h.wasOff >= bands[1]
	}
	if draws && h.rested && !h.draws(h.power) {
		h.began = now.Steady
	}
	h.power, h.read, h.readAt = watts, true, now.Steady
	switch {
	case draws && settled:
		h.peak, h.settledPeak = max(h.peak, watts), max(h.settledPeak, watts)
	case draws:
		h.peak = max(h.peak, watts)
	case !h.rested:
		h.rest(now)
	}
}

func (h *Heater) draws(watts int) bool { return watts > max(idleWatts, h.peak/idleShare) }

// rest ends a warm-up. If no power was seen, the heater was hot or is broken, and nothing is learnt.
func (h *Heater) rest(now Moment) {
	took := h.heated + now.Steady - h.switched
	if h.rested = true; h.peak == 0 {
		return
	}
	h.heated = 0
	h.notePeak(h.peak)
	h.Hot = now.Wall
	if h.wasOff >= bands[0] && took <= longestRun {
		h.learn(Sample{At: now.Wall.Truncate(time.Second), Off: h.wasOff.Round(time.Second), Took: took.Round(time.Second)})
		h.changed = true
	}
}

// Watts is the power that it has been seen to heat at, or 0. It is sure once several runs agree.
func (h *Heater) Watts() (watts int, sure bool) {
	usual, _ := h.peakRange()
	if usual == 0 {
		return h.settledPeak, false
	}
	return usual, len(h.Peaks) >= quorum
}

// MostWatts is the power to plan for, given how its runs have differed; 0 if none has been seen.
func (h *Heater) MostWatts() int {
	_, most := h.peakRange()
	return most
}

// Draw is what a heater takes from its circuit.
type Draw struct {
	// Counted is what others must leave room for, and Shown is its reading if it has one, else the same.
	Counted, Shown int
	// Since is when it began to heat, if Heating.
	Heating bool
	Since   time.Duration
	// Until is when Counted ends with no further news, or 0.
	Until time.Duration
}

// Draw counts a heater as heating from its on until a reading shows it resting, and then by
// its readings. While there are none to be had, it counts until its warm-up has passed.
func (h *Heater) Draw(now time.Duration, watts int, warmup time.Duration, reachable bool) Draw {
	heating := Draw{Counted: watts, Shown: watts, Heating: true, Since: h.began}
	switch {
	case !h.on && h.read && h.draws(h.power) && h.readAt-h.switched < longestLag:
		return Draw{Counted: h.power}
	case !h.on && h.read && h.draws(h.power): // its relay is stuck
		return Draw{Counted: h.power, Shown: h.power}
	case !h.on:
		return Draw{}
	case h.read && h.rested:
		return Draw{Counted: h.power, Shown: h.power, Heating: h.draws(h.power), Since: h.began}
	case h.read:
		heating.Counted, heating.Shown = max(watts, h.power), h.power
		return heating
	case h.rested && !h.draws(h.power):
		return Draw{}
	case h.metered && reachable && !h.rested:
		return heating
	}
	if heating.Until = h.began + warmup; now >= heating.Until {
		return Draw{}
	}
	return heating
}
