// Package warmup learns from a heater's power how long its water takes to get
// hot, by how long it has been off. It does no I/O and reads no clock.
package warmup

import (
	"math"
	"slices"
	"time"
)

// Default is the warm-up of a heater of which nothing is known.
const Default = time.Hour

const (
	keptPerBand = 7
	keptPeaks   = 15
	// quorum is how many samples it takes to outvote an odd one.
	quorum = 3

	// slowestCooling is the time constant of a large, well insulated tank.
	slowestCooling = 40 * time.Hour
	// longestStretch bounds a guess from a much shorter time off.
	longestStretch = 3

	// The seasons move a warm-up, so an old sample stands for a longer one.
	driftPerDay, mostDrift = 0.0015, 0.2

	// An estimate is this much above what was seen.
	marginShare, marginFixed = 0.08, 2 * time.Minute
)

// bands are the least times off that are learnt apart: a break, half a day, a
// night, a day, a weekend and a holiday. Less than the first teaches nothing.
var bands = [...]time.Duration{20 * time.Minute, 2 * time.Hour, 6 * time.Hour, 20 * time.Hour, 45 * time.Hour, 90 * time.Hour}

// Sample is one warm-up that was seen from its on until the thermostat opened.
type Sample struct {
	At   time.Time     `json:"at"`
	Off  time.Duration `json:"off"` // how long the heater had been off
	Took time.Duration `json:"took"`
}

// Record is what is known of a heater. Its JSON is part of the database format.
// Its lists are replaced and never changed, so a copy is a snapshot.
type Record struct {
	Samples []Sample `json:"samples,omitempty"` // oldest first
	Peaks   []int    `json:"peaks,omitempty"`   // the power of its latest runs, in W
	// Hot is when its water was last known to be hot.
	Hot time.Time `json:"hot,omitzero"`
	// For is the opening for which it last began to warm up.
	For time.Time `json:"for,omitzero"`
}

// Estimate is a time in which a heater nearly always gets hot.
type Estimate struct {
	Need time.Duration
	// Like is the latest of the samples that it rests on; zero for the default.
	Like Sample
}

// Estimate gives the warm-up that ends at a time, for a heater that was last hot at another. A zero hot means stone cold.
func (r *Record) Estimate(hot, at time.Time) Estimate {
	if hot.After(at) {
		hot = time.Time{} // it was timed on a wrong clock
	}
	off := at.Sub(hot)
	alike := r.nearest(off)
	if len(alike) == 0 {
		return Estimate{Need: Default}
	}
	bounds := make([]time.Duration, len(alike))
	for i, s := range alike {
		bounds[i] = s.bound(off, at)
	}
	slices.Sort(bounds)
	need := bounds[len(bounds)-1]
	if len(bounds) >= quorum {
		need = bounds[len(bounds)-2]
	} else {
		need = max(need, r.usualBelow(bandOf(off)))
	}
	need = scale(need, 1+marginShare) + marginFixed
	return Estimate{Need: need.Round(time.Minute), Like: alike[len(alike)-1]}
}

// bound is the most that the sample allows after another time off. A tank cools
// ever more slowly, so none needs more than the slowest would.
func (s Sample) bound(off time.Duration, at time.Time) time.Duration {
	cooled := func(d time.Duration) float64 { return -math.Expm1(-d.Hours() / slowestCooling.Hours()) }
	stretched := min(scale(s.Took, max(1, cooled(off)/cooled(max(s.Off, bands[0])))), max(Default, longestStretch*s.Took))
	return scale(stretched, 1+min(mostDrift, driftPerDay*at.Sub(s.At).Abs().Hours()/24))
}

func scale(d time.Duration, by float64) time.Duration { return time.Duration(float64(d) * by) }

func bandOf(off time.Duration) (band int) {
	for band+1 < len(bands) && off >= bands[band+1] {
		band++
	}
	return band
}

func (r *Record) inBand(band int) []Sample {
	var found []Sample
	for _, s := range r.Samples {
		if bandOf(s.Off) == band {
			found = append(found, s)
		}
	}
	return found
}

// nearest gives the samples of the closest band that has any. A longer time off wins a tie.
func (r *Record) nearest(off time.Duration) []Sample {
	for distance := range len(bands) {
		for _, band := range [...]int{bandOf(off) + distance, bandOf(off) - distance} {
			if found := r.inBand(band); found != nil {
				return found
			}
		}
	}
	return nil
}

// usualBelow is the median warm-up after a shorter time off, which a longer one cannot undercut.
func (r *Record) usualBelow(band int) time.Duration {
	for band--; band >= 0; band-- {
		if found := r.inBand(band); len(found) >= quorum {
			slices.SortFunc(found, func(a, b Sample) int { return int((a.Took - b.Took).Seconds()) })
			return found[len(found)/2].Took
		}
	}
	return 0
}

func (r *Record) learn(s Sample) {
	kept := slices.Clone(r.Samples)
	if alike := r.inBand(bandOf(s.Off)); len(alike) >= keptPerBand {
		oldest := slices.Index(kept, alike[0])
		kept = slices.Delete(kept, oldest, oldest+1)
	}
	r.Samples = append(kept, s)
}

func (r *Record) notePeak(watts int) {
	r.Peaks = append(slices.Clone(r.Peaks[max(0, len(r.Peaks)+1-keptPeaks):]), watts)
}

// peakRange gives the median, and what the mains may raise it to on a bad day. Both are 0 if there is none.
func (r *Record) peakRange() (usual, most int) {
	if len(r.Peaks) == 0 {
		return 0, 0
	}
	var sorted [keptPeaks]int
	n := copy(sorted[:], r.Peaks)
	slices.Sort(sorted[:n])
	usual = sorted[n/2]
	return usual, usual + 2*(sorted[max(n/2, n-2)]-usual)
}
