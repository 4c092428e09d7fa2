package mornings

import (
	"flag"
	"slices"
	"testing"
	"time"
)

var (
	year = flag.Bool("year", false, "run 60 heaters for a year, not 12 for three weeks")
	seed = flag.Uint64("seed", 1, "the school to run")
)

const wantReady = 0.99

func score(circuits ...*circuit) (ready, standingMinutes float64) {
	count := 0.0
	for _, k := range circuits {
		for _, m := range k.mornings {
			if count++; m.ready {
				ready++
			}
			standingMinutes += m.standing.Minutes()
		}
	}
	return ready / count, standingMinutes / count
}

// bestFixed finds each circuit's shortest fixed start that leaves only the allowed mornings cold, and runs it.
// A later start leaves tanks a little colder, so it closes in from above, and then adds minutes until all are ready.
func bestFixed(t *testing.T, with setup) *school {
	with.leads = slices.Repeat([]time.Duration{5 * time.Hour}, with.circuits)
	s := run(t, with)
	for i, k := range s.all {
		spare := make([]time.Duration, len(k.mornings))
		for j, m := range k.mornings {
			spare[j] = m.standing
		}
		slices.Sort(spare)
		with.leads[i] = (with.leads[i] - spare[int((1-wantReady)*float64(len(spare)))]).Truncate(time.Minute)
	}
	tries := 1 // the short run needs only a rough rival
	if *year {
		tries = 6
	}
	for range tries {
		s = run(t, with)
		if ready, _ := score(s.all...); ready >= wantReady {
			break
		}
		for i, k := range s.all {
			if ready, _ := score(k); ready < wantReady {
				with.leads[i] += 3 * time.Minute
			}
		}
	}
	return s
}

func TestHotByOpeningTime(t *testing.T) {
	for _, c := range []struct {
		name    string
		limited bool
		share   float64 // of the fixed start's minutes standing hot
	}{{"no limit", false, 0.25}, {"room for half", true, 0.5}} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			with := setup{seed: *seed, circuits: 2, days: 21, limited: c.limited}
			if *year {
				with.circuits, with.days = 10, 364
			}
			s, fixed := run(t, with), bestFixed(t, with)
			ready, standing := score(s.all...)
			fixedReady, fixedStanding := score(fixed.all...)
			extra := func(s *school) float64 { return float64(s.switchings)/float64(s.heaterDays) - 2 }
			t.Logf("ready:  %.2f%% hot, standing %.1f min (%.2f of fixed), %.2f extra switchings a heater-day", 100*ready, standing, standing/fixedStanding, extra(s))
			t.Logf("fixed:  %.2f%% hot, standing %.1f min, %.2f extra switchings, starts %v", 100*fixedReady, fixedStanding, extra(fixed), fixed.leads)
			t.Logf("commits: %d, against %d", s.commits, fixed.commits)
			if c.limited {
				t.Logf("switch-ons over the limit: %d; longest real overload: %v, and %v of those that meters can see", s.overSwitchOns, s.overload, s.seenOverload)
			}
			if ready < wantReady {
				t.Errorf("only %.2f%% of mornings were hot", 100*ready)
			}
			// A week of autumn asks little of a fixed start.
			if share := map[bool]float64{true: c.share, false: 0.75}[*year]; standing > share*fixedStanding {
				t.Errorf("water stood hot for more than %v of the fixed start's time", share)
			}
			if s.overSwitchOns+fixed.overSwitchOns > 0 || s.commitsForLearning > 0 || (!c.limited && extra(s) != 0) {
				t.Errorf("%d and %d switch-ons passed a limit, learning made %d commits, and there were %v extra switchings", s.overSwitchOns, fixed.overSwitchOns, s.commitsForLearning, extra(s))
			}
		})
	}
}
