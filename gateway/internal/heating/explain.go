package heating

import (
	"cmp"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/internal/budget"
	"github.com/tapwheel/tapwheel/warmup"
	"github.com/tapwheel/tapwheel/words"
)

const (
	// notice is how long before an opening a plan that misses it raises an alert.
	notice = 24 * time.Hour
	// namedHolders bounds the devices that an explanation names.
	namedHolders = 6
)

// Lateness says why a heater will not be hot in time, and from when that is worth an alert.
// With no cause it is on time. h may be nil.
func (h *Heater) Lateness(timeline *clock.Timeline) (cause words.Phrase, due clock.Instant) {
	if h == nil {
		return cause, clock.Never
	}
	n, k := &h.next, h.circuit
	due = max(0, timeline.InstantOf(n.Opening)-notice)
	switch misses := n.job.Need > 0 && h.planned().Late; {
	case k != nil && h.watts() > k.Limit && (misses || h.Waits()):
		return words.Say("late.too_large", h.watts(), k.name, k.Limit), 0
	case misses && due <= timeline.Uptime && (k == nil || n.job.Need > n.job.By.Sub(n.job.From)):
		return words.Say("late.too_long"), due
	case misses && due <= timeline.Uptime:
		return words.Say("late.no_room", k.name), due
	case n.ready && n.inWindow && h.Waits() && !h.warmed && !h.load().Away:
		return words.Say("late.no_room", k.name), h.load().Since + budget.Dwell
	case misses:
		return cause, due
	}
	return cause, clock.Never
}

// Unplanned says that its circuit's plan is about to be made again. h may be nil.
func (h *Heater) Unplanned() bool { return h != nil && h.circuit != nil && h.circuit.unplanned }

// planned needs a job.
func (h *Heater) planned() api.Warmup {
	w := warmupOf(h.device.ID, h.next.Opening, h.next.closes, h.next.job, h.next.slot.Start)
	w.Name, w.Watts, w.Late = h.device.Name, h.watts(), w.Late && !h.done()
	return w
}

// warmupOf does not call a heater late that starts before its last window closes, and so never cools.
func warmupOf(id devices.ID, opening, closes time.Time, job budget.Job, start time.Time) api.Warmup {
	w := api.Warmup{Device: id, Opening: opening, Watts: job.Watts, Late: true}
	if !start.IsZero() {
		start = start.Truncate(time.Second).In(opening.Location())
		w.Start, w.Hot = start, start.Add(job.Need)
		w.Late = !job.By.IsZero() && w.Hot.After(opening) && start.After(closes)
	}
	return w
}

// Basis is what its next warm-up rests on.
func (h *Heater) Basis() *api.WarmupBasis {
	switch e := h.next.estimate; {
	case h.device.Warmup.Duration() > 0:
		return &api.WarmupBasis{Source: api.WarmupSet, Seconds: int(e.Need.Seconds())}
	case e.Like == warmup.Sample{}:
		return &api.WarmupBasis{Source: api.WarmupDefault, Seconds: int(e.Need.Seconds())}
	default:
		return &api.WarmupBasis{Source: api.WarmupLearnt, Seconds: int(e.Like.Took.Seconds()), At: e.Like.At.In(h.next.Opening.Location())}
	}
}

// Opinion is the circuit's word on a heater that Waits.
func (s *Site) Opinion(h *Heater) api.Opinion {
	k, own := h.circuit, h.load()
	wait := &api.Wait{Circuit: k.name, MaxWatts: k.Limit, Watts: own.Watts, Heating: []devices.ID{}, Paused: own.State == budget.Paused}
	for i, l := range k.loads {
		if i == h.place {
			continue
		}
		if wait.Used += l.Counted; l.Heating || k.heaters[i].reserved {
			wait.Heating = append(wait.Heating, k.heaters[i].device.ID)
		}
		if k.InLine(l) && cmp.Or(cmp.Compare(l.Since, own.Since), i-h.place) < 0 {
			wait.Ahead++
		}
	}
	slices.Sort(wait.Heating)
	wait.Heating = wait.Heating[:min(len(wait.Heating), namedHolders)]
	return api.Opinion{Reason: devices.ReasonBudget, State: devices.Off, Since: s.clock.WallOf(own.Since), Wait: wait}
}

// Starts estimates when a heater that Waits will get room, if it can.
func (s *Site) Starts(h *Heater) (clock.Instant, bool) {
	k := h.circuit
	if k.starts == nil {
		k.starts = k.Forecast(s.clock.Uptime, k.loads)
	}
	return max(k.starts[h.place], s.clock.Uptime), k.starts[h.place] != budget.Never
}

// AddTo counts a device into the description of its circuit. h may be nil.
func (s *Site) AddTo(c *api.Circuit, h *Heater) {
	if c.Devices++; h == nil {
		return
	}
	var draw warmup.Draw
	if h.circuit != nil {
		draw.Counted, draw.Heating = h.load().Counted, h.load().Heating || h.reserved
	} else if h.model.Metered() {
		draw = h.draw(s.clock.Uptime, true)
	}
	if c.Watts += draw.Counted; draw.Heating {
		c.Heating = append(c.Heating, h.device.ID)
	}
	if h.Waits() {
		c.Waiting = append(c.Waiting, h.device.ID)
	}
	if h.next.job.Need > 0 {
		c.Plan = append(c.Plan, h.planned())
	}
}

// Tidy puts a described circuit's lists in order, and cuts its plan to a day.
func Tidy(c *api.Circuit) {
	slices.Sort(c.Heating)
	slices.Sort(c.Waiting)
	if len(c.Plan) == 0 {
		return
	}
	first := slices.MinFunc(c.Plan, func(a, b api.Warmup) int { return a.Opening.Compare(b.Opening) }).Opening
	c.Plan = slices.DeleteFunc(c.Plan, func(w api.Warmup) bool { return w.Opening.Sub(first) >= notice })
	slices.SortFunc(c.Plan, func(a, b api.Warmup) int { return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.Device, b.Device)) })
}
