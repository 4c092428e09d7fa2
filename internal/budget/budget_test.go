package budget

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func heating(since time.Duration, watts int) Load {
	return Load{State: Running, Since: since, Watts: watts, Counted: watts, Shown: watts, Heating: true, HeatingSince: since, Warmup: time.Hour}
}

func waiting(since time.Duration, watts int) Load {
	return Load{State: Waiting, Since: since, Watts: watts}
}

func expect(t *testing.T, got Moves, start, pause []int) {
	t.Helper()
	if !slices.Equal(got.Start, start) || !slices.Equal(got.Pause, pause) {
		t.Errorf("got %+v, want to start %v and pause %v", got, start, pause)
	}
}

func TestThoseThatFitStartInOrder(t *testing.T) {
	c := Circuit{Limit: 7000}
	expect(t, c.Allocate(9, []Load{waiting(3, 2000), heating(0, 2000), waiting(1, 3000), waiting(4, 2000)}), []int{2, 0}, nil)
	// A small one does not pass a large one, which might then wait for ever.
	expect(t, c.Allocate(9, []Load{heating(0, 5000), waiting(1, 3000), waiting(2, 1000)}), nil, nil)
	expect(t, c.Allocate(9, []Load{waiting(1, 8000), waiting(2, 1000)}), []int{1}, nil)
	stuckOn := Load{Counted: 6000, Shown: 6000}
	expect(t, c.Allocate(time.Hour, []Load{stuckOn, waiting(2, 2000)}), nil, nil)
}

func TestAnOverloadPausesTheLongestOn(t *testing.T) {
	c, now := Circuit{Limit: 5000}, 10*time.Minute
	loads := []Load{heating(time.Minute, 2000), heating(0, 2000), heating(2*time.Minute, 2000)}
	if moves := c.Allocate(now, loads); moves.Pause != nil || moves.Again != now+Tolerance {
		t.Errorf("at first: %+v", moves)
	}
	now += Tolerance
	expect(t, c.Allocate(now, loads), nil, []int{1})
	loads[1].State, loads[1].Since = Paused, now
	expect(t, c.Allocate(now+time.Second, loads), nil, nil)
	expect(t, c.Allocate(now+Tolerance, loads), nil, []int{0}) // its off was ignored

	loads = []Load{{State: Paused, Since: now, Watts: 2000}}
	expect(t, c.Allocate(now+Dwell-1, loads), nil, nil)
	expect(t, c.Allocate(now+Dwell, loads), []int{0}, nil)
}

// Heaters that never rest, or that rest at random, share a circuit for two days.
func TestNobodyWaitsForEverAndNoRelayChatters(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		c, loads := Circuit{Limit: 3000 + random.IntN(5000)}, make([]Load, 2+random.IntN(6))
		for i := range loads {
			loads[i] = waiting(-Dwell, 1000*(1+random.IntN(3)))
		}
		longest := time.Duration(len(loads)) * (time.Hour + overrun + Dwell)
		for now := time.Duration(0); now < 48*time.Hour; now += Tolerance {
			moves, total := c.Allocate(now, loads), 0
			for _, i := range slices.Concat(moves.Start, moves.Pause) {
				if now-loads[i].Since < Dwell {
					t.Fatalf("seed %d: load %d is switched again after %v", seed, i, now-loads[i].Since)
				}
				if loads[i].State == Running {
					loads[i] = Load{State: Paused, Since: now, Watts: loads[i].Watts}
				} else {
					loads[i] = heating(now, loads[i].Watts)
				}
			}
			for i := range loads {
				l := &loads[i]
				total += l.Counted
				if l.State.Waits() && now-l.Since > longest {
					t.Fatalf("seed %d: load %d has waited %v", seed, i, now-l.Since)
				}
				if l.State == Running && seed%2 == 0 && random.IntN(20) == 0 {
					l.Heating, l.HeatingSince, l.Counted, l.Shown = !l.Heating, now, l.Watts-l.Counted, l.Watts-l.Shown
				}
			}
			if moves.Start != nil && total > c.Limit {
				t.Fatalf("seed %d: a start made %d W of %d", seed, total, c.Limit)
			}
		}
	}
}

var opening = time.Date(2027, 3, 1, 7, 0, 0, 0, time.UTC)

func ready(watts int, minutes time.Duration) Job {
	return Job{Watts: watts, Need: minutes * time.Minute, From: opening.Add(-4 * time.Hour), By: opening}
}

func starts(slots []Slot) (texts []string) {
	for _, slot := range slots {
		text := slot.Start.Format("15:04")
		if slot.Start.IsZero() {
			text = "never"
		} else if slot.Late > 0 {
			text += " late " + slot.Late.String()
		}
		texts = append(texts, text)
	}
	return texts
}

func TestPlans(t *testing.T) {
	plain := Job{Watts: 2000, Need: 45 * time.Minute, From: opening.Add(-time.Hour)}
	for name, c := range map[string]struct {
		limit int
		jobs  []Job
		want  []string
	}{
		"room for all":             {9000, []Job{ready(2000, 30), ready(2000, 50)}, []string{"06:30", "06:10"}},
		"the short ones last":      {4000, []Job{ready(2000, 50), ready(2000, 20), ready(2000, 30)}, []string{"05:50", "06:40", "06:30"}},
		"the long one last to fit": {4000, []Job{ready(2000, 230), ready(2000, 20), ready(2000, 30)}, []string{"03:10", "06:10", "06:30"}},
		"too much":                 {2000, []Job{ready(2000, 150), ready(2000, 150)}, []string{"05:30 late 1h0m0s", "03:00"}},
		"too large":                {2500, []Job{ready(3000, 30), ready(2000, 30)}, []string{"never", "06:30"}},
		"around a plain window":    {2000, []Job{ready(2000, 30), plain}, []string{"05:30", "06:00"}},
	} {
		if got := starts(Plan(c.limit, c.jobs)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestNoPlanPassesItsLimit(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 2))
		limit, jobs, total := 3000+random.IntN(6000), make([]Job, 1+random.IntN(10)), time.Duration(0)
		for i := range jobs {
			jobs[i] = ready(1000*(1+random.IntN(3)), time.Duration(5+random.IntN(60)))
			later := time.Duration(random.IntN(3)) * 20 * time.Minute
			jobs[i].From, jobs[i].By, total = jobs[i].From.Add(later), jobs[i].By.Add(later), total+jobs[i].Need
		}
		slots := Plan(limit, jobs)
		for i, slot := range slots {
			used := 0
			for j, other := range slots {
				if !other.Start.After(slot.Start) && other.Start.Add(jobs[j].Need).After(slot.Start) {
					used += jobs[j].Watts
				}
			}
			if used > limit || slot.Start.Before(jobs[i].From) || (total <= 200*time.Minute && slot.Late > 0) {
				t.Fatalf("seed %d: job %d gets %+v, making %d W of %d", seed, i, slot, used, limit)
			}
		}
	}
}
