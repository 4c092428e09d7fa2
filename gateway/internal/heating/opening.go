package heating

import (
	"cmp"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/internal/budget"
	"github.com/tapwheel/tapwheel/warmup"
)

// opening is a heater's next window, and its plan for it.
type opening struct {
	rules.Warmup
	ready, inWindow bool
	// closes is the end of the window before, if that was seen.
	closes time.Time
	// known is since when it has been free to start for this opening.
	known time.Time

	estimate warmup.Estimate
	of       estimated

	job  budget.Job // zero if the rules keep this window off
	slot budget.Slot
}

// estimated is all that an estimate depends on.
type estimated struct {
	hot, learnt time.Time
	set         devices.Warmup
	valid       bool
}

// begun says that its warm-up has started. From then on its start and length stand, so nothing that is learnt switches it off.
func (h *Heater) begun() bool { return h.next.ready && h.model.For.Equal(h.next.Opening) }

// done says that it is already hot for its next opening.
func (h *Heater) done() bool { return h.begun() && (h.warmed || h.model.Rested()) }

func (s *Site) followSchedule(h *Heater, f rules.Facts) {
	n, now := &h.next, s.clock.Wall
	var at, closes time.Time
	var inWindow bool
	if f.Timetable.Zone != nil && (f.Earliest > 0 || h.circuit != nil) {
		if inWindow, at = f.Timetable.At(now); inWindow && !at.IsZero() {
			closes = at
			_, at = f.Timetable.At(closes)
		}
	}
	if !at.Equal(n.Opening) {
		*n = opening{Warmup: rules.Warmup{Opening: at}, job: n.job}
	}
	if n.ready, n.inWindow = f.Earliest > 0 && !at.IsZero(), inWindow; inWindow {
		n.closes = closes
	}
	var job budget.Job
	if !at.IsZero() {
		h.reckon()
		n.Lead = n.estimate.Need
		job = h.jobUnder(f, now)
	}
	if latest := rules.Latest(now, at.Add(-n.Lead)); h.begun() && n.Start.After(latest) {
		n.Start = latest // it began late, and the clock has gone back since
	}
	if job == n.job && !n.Start.IsZero() {
		return
	}
	// Alone it starts as late as it ever can. Its circuit's plan may bring that forward.
	changed := job != n.job
	n.job, n.slot = job, budget.Slot{Start: rules.Latest(job.From, job.By.Add(-job.Need))}
	if !h.begun() {
		n.Start = at.Add(-n.Lead)
	} else if n.Start.IsZero() {
		n.Start = now // the gateway has restarted since
	}
	if h.circuit != nil && changed {
		s.replanSoon(h.circuit)
	}
}

// reckon keeps the estimate for the next opening up to date.
func (h *Heater) reckon() {
	n := &h.next
	of := estimated{hot: h.model.Hot, learnt: h.model.Hot, set: h.device.Warmup, valid: true}
	if n.inWindow || h.model.Rested() {
		of.hot = rules.Latest(of.hot, n.closes)
	}
	if n.of.valid && of.set != n.of.set {
		h.model.Begin(time.Time{})
		n.Start = time.Time{}
	}
	if of != n.of && (!n.of.valid || !h.begun()) {
		n.estimate, n.of = h.estimate(of.hot, n.Opening), of
	}
}

func (h *Heater) jobUnder(f rules.Facts, now time.Time) budget.Job {
	n := &h.next
	if !rules.Opens(f, n.Opening) {
		n.known = time.Time{}
		return budget.Job{}
	}
	job := jobFor(n.Opening, f.Earliest, h.plannedWatts(), allowance(n.estimate, h.circuit != nil))
	if n.known.IsZero() || now.Before(n.known) {
		if n.known = now; h.begun() {
			n.known = job.From
		}
	}
	job.From = rules.Latest(job.From, n.known)
	return job
}

// allowance adds one pause to what has been learnt, on a circuit where a neighbour's thermostat may cause one.
func allowance(e warmup.Estimate, limited bool) time.Duration {
	if limited && e.Like != (warmup.Sample{}) {
		return e.Need + budget.Dwell
	}
	return e.Need
}

// jobFor takes an earliest of 0 to mean that the schedule has no ready.
func jobFor(opening time.Time, earliest time.Duration, watts int, need time.Duration) budget.Job {
	job := budget.Job{Watts: watts, Need: need, From: opening.Add(-earliest)}
	if earliest > 0 {
		job.By = opening
	}
	return job
}

// plan places the next warm-ups of a circuit's heaters, around those that are under way.
func (s *Site) plan(k *circuit) {
	var planned []*Heater
	for _, h := range k.heaters {
		if h.next.job.Need > 0 && !h.done() {
			planned = append(planned, h)
		}
	}
	slices.SortFunc(planned, func(a, b *Heater) int { return cmp.Compare(a.device.ID, b.device.ID) })
	jobs := make([]budget.Job, len(planned))
	for i, h := range planned {
		if jobs[i] = h.next.job; h.begun() {
			jobs[i].From, jobs[i].By = rules.Latest(jobs[i].From, h.next.Start), time.Time{}
		}
	}
	for i, slot := range budget.Plan(k.Limit, jobs) {
		h := planned[i]
		if slot == h.next.slot {
			continue
		}
		if h.next.slot = slot; h.next.ready && !h.begun() {
			h.next.Start = slot.Ask
		}
		s.wake(h)
	}
	k.unplanned = false
}
