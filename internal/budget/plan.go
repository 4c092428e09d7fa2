package budget

import (
	"cmp"
	"slices"
	"time"
)

// rounds bounds the attempts to mend a plan that leaves a heater late.
const rounds = 3

// Job is one heater's warm-up.
type Job struct {
	Watts int
	Need  time.Duration
	// From is the earliest that it may start.
	From time.Time
	// By is when it must be hot. Without one, it asks for power at From.
	By time.Time
}

// Slot is a job's place in a plan.
type Slot struct {
	// Ask is when it asks for power, and Start when it should get it. Start is zero if it can never fit.
	Ask, Start time.Time
	// Late is how long after By it should be hot.
	Late time.Duration
}

// Plan starts each job that has a By as late as it can, working backwards from the last, and
// then plays the result forwards as Allocate would. The same jobs always give the same plan.
func Plan(limit int, jobs []Job) []Slot {
	if len(jobs) == 0 {
		return nil
	}
	p := planner{limit: limit, jobs: jobs, origin: jobs[0].From}
	var best []Slot
	// Putting the short ones last leaves the least water standing hot. The long ones last pack better.
	for _, shortLast := range []bool{true, false} {
		ends := p.ends()
		for range rounds {
			slots := p.forwards(p.backwards(ends, shortLast))
			if lateness(slots) == 0 {
				return slots
			}
			if best == nil || lateness(slots) < lateness(best) {
				best = slots
			}
			for i, slot := range slots {
				ends[i] -= slot.Late
			}
		}
	}
	return best
}

// Forecast gives when each load that is in line should start, if every heater
// takes its warm-up, and at least Dwell more. It gives Never for the others.
func (c *Circuit) Forecast(now time.Duration, loads []Load) []time.Duration {
	order := make([]int, len(loads))
	for i := range order {
		order[i] = i
	}
	rank := func(l Load) time.Duration {
		if c.InLine(l) {
			return l.Since
		}
		return -Never
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rank(loads[a]), rank(loads[b])) })
	p, asks := planner{limit: c.Limit, jobs: make([]Job, len(loads))}, make([]time.Duration, len(loads))
	for place, i := range order {
		switch l := loads[i]; {
		case c.InLine(l):
			p.jobs[place], asks[place] = Job{Watts: l.Watts, Need: l.Warmup}, now
			if l.State == Paused {
				asks[place] = max(now, l.Since+Dwell)
			}
		case l.Heating:
			p.jobs[place], asks[place] = Job{Watts: min(l.Counted, c.Limit), Need: max(Dwell, l.HeatingSince+l.Warmup-now)}, now
		case l.State == Running && l.Counted >= l.Watts: // its on is about to go
			p.jobs[place], asks[place] = Job{Watts: l.Watts, Need: l.Warmup}, now
		default:
			asks[place] = Never
		}
	}
	starts := make([]time.Duration, len(loads))
	for place, start := range p.serve(asks, nil) {
		if starts[order[place]] = start; !c.InLine(loads[order[place]]) {
			starts[order[place]] = Never
		}
	}
	return starts
}

func lateness(slots []Slot) (sum time.Duration) {
	for _, slot := range slots {
		sum += slot.Late
	}
	return sum
}

// planner counts time from an origin, so that it can run backwards by changing sign.
type planner struct {
	limit  int
	jobs   []Job
	origin time.Time
}

// ends gives when each job should be over. One without a By ends when it would among its own kind.
func (p planner) ends() []time.Duration {
	asks := make([]time.Duration, len(p.jobs))
	for i, job := range p.jobs {
		if asks[i] = Never; job.By.IsZero() {
			asks[i] = job.From.Sub(p.origin)
		}
	}
	ends := p.serve(asks, nil)
	for i, job := range p.jobs {
		if !job.By.IsZero() {
			ends[i] = job.By.Sub(p.origin)
		} else if ends[i] != Never {
			ends[i] += job.Need
		}
	}
	return ends
}

// backwards gives the time at which each job should ask.
func (p planner) backwards(ends []time.Duration, shortLast bool) []time.Duration {
	mirrored := make([]time.Duration, len(ends))
	for i, end := range ends {
		mirrored[i] = -end
	}
	asks := p.serve(mirrored, func(a, b Job) int {
		if shortLast {
			return cmp.Compare(a.Need, b.Need)
		}
		return cmp.Compare(b.Need, a.Need)
	})
	for i, job := range p.jobs {
		from := job.From.Sub(p.origin)
		if job.By.IsZero() || asks[i] == Never {
			asks[i] = from
		} else {
			asks[i] = max(from, -asks[i]-job.Need)
		}
	}
	return asks
}

func (p planner) forwards(asks []time.Duration) []Slot {
	slots := make([]Slot, len(asks))
	for i, start := range p.serve(asks, nil) {
		job := p.jobs[i]
		slots[i].Ask = p.origin.Add(asks[i])
		if start == Never {
			continue
		}
		slots[i].Start = p.origin.Add(start)
		if !job.By.IsZero() {
			slots[i].Late = max(0, slots[i].Start.Add(job.Need).Sub(job.By))
		}
	}
	return slots
}

// serve starts jobs in order of asking, each as soon as it fits. It gives Never for one that cannot.
func (p planner) serve(asks []time.Duration, tie func(a, b Job) int) []time.Duration {
	starts, order := make([]time.Duration, len(asks)), make([]int, 0, len(asks))
	for i, job := range p.jobs {
		if starts[i] = Never; asks[i] != Never && job.Watts <= p.limit {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int {
		if asks[a] != asks[b] || tie == nil {
			return cmp.Compare(asks[a], asks[b])
		}
		return tie(p.jobs[a], p.jobs[b])
	})
	end := func(i int) time.Duration { return starts[i] + p.jobs[i].Need }
	var running []int // the first to end comes first
	now, used := -Never, 0
	for _, i := range order {
		now = max(now, asks[i])
		for len(running) > 0 && (end(running[0]) <= now || used+p.jobs[i].Watts > p.limit) {
			now, used, running = max(now, end(running[0])), used-p.jobs[running[0]].Watts, running[1:]
		}
		starts[i], used = now, used+p.jobs[i].Watts
		at, _ := slices.BinarySearchFunc(running, end(i), func(j int, t time.Duration) int { return cmp.Compare(end(j), t) })
		running = slices.Insert(running, at, i)
	}
	return starts
}
