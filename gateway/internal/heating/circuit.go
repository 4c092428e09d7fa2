package heating

import (
	"slices"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/internal/budget"
)

// circuit is one that has a limit.
type circuit struct {
	budget.Circuit
	name    devices.CircuitName
	heaters []*Heater
	loads   []budget.Load // one for each heater
	again   clock.Instant
	// unplanned says that a member's next opening has changed.
	unplanned bool
	// starts has when each waiting heater should get room; nil once that is out of date.
	starts []clock.Instant
}

func (s *Site) replanSoon(k *circuit) {
	k.unplanned, k.again, s.deadline = true, s.clock.Uptime, s.clock.Uptime
}

// move takes a heater to another circuit, or with nil to none that has a limit.
func (s *Site) move(h *Heater, to *circuit) {
	if k := h.circuit; k != nil {
		last := len(k.heaters) - 1
		k.heaters[last].place = h.place
		k.heaters[h.place], k.loads[h.place] = k.heaters[last], k.loads[last]
		k.heaters, k.loads, k.starts = slices.Delete(k.heaters, last, last+1), k.loads[:last], nil
		s.replanSoon(k)
	}
	h.circuit, h.reserved, h.next.job = to, false, budget.Job{}
	if to != nil {
		h.place = len(to.heaters)
		to.heaters, to.loads, to.starts = append(to.heaters, h), append(to.loads, budget.Load{}), nil
	}
}

func (h *Heater) load() *budget.Load { return &h.circuit.loads[h.place] }

// Waits says that the rules want it on, and its circuit keeps it off. h may be nil.
func (h *Heater) Waits() bool { return h != nil && h.circuit != nil && h.load().State.Waits() }

// Admit turns the rules' on into an off while the circuit has no room for it. It also
// says when the device must be brought up to date again. h may be nil.
func (s *Site) Admit(h *Heater, p Plug, d rules.Decision) (rules.Decision, clock.Instant) {
	if h == nil {
		return d, clock.Never
	}
	if d.Reason == devices.ReasonWarmup {
		h.model.Begin(h.next.Opening)
	}
	if h.model.Changed() {
		s.unsaved[h.device.ID] = new(h.model.Record)
	}
	if h.circuit == nil {
		return d, clock.Never
	}
	now, l := s.clock.Uptime, *h.load()
	l.Away = !p.Routed || p.Relay.Absent()
	_, unanswered := p.Relay.WaitingSince()
	draw := h.draw(now, p.LinkUp && !l.Away && !unanswered)
	l.Watts, l.Counted, l.Shown, l.Heating, l.HeatingSince = h.watts(), draw.Counted, draw.Shown, draw.Heating, draw.Since
	if state := h.stateUnder(d, l, p.Relay); state != l.State {
		if l.State, l.Since = state, now; state.Waits() && !h.model.On() {
			h.need = h.estimate(h.model.Hot, s.clock.Wall).Need
		}
	}
	h.reserved = l.State == budget.Running && (h.reserved || (mayStart(p.Relay) && p.Relay.Attempts() == 0))
	h.warmed = l.State != budget.Idle && (h.warmed || (l.State == budget.Running && !h.reserved && !l.Heating))
	if l.Warmup = h.need; h.reserved {
		l.Counted, l.Heating = max(l.Counted, l.Watts), false
	}
	if l != *h.load() {
		*h.load() = l
		s.allocate(h.circuit)
	}
	if h.Waits() {
		d.State, d.Reason = devices.Off, devices.ReasonBudget
	}
	if draw.Until == 0 {
		return d, clock.Never
	}
	return d, draw.Until
}

// mayStart says that an on is to be sent, and may find the relay open.
func mayStart(r *devices.Relay) bool {
	_, pending := r.NextTry()
	return pending && r.Wanted() == devices.On && !r.KnownOn()
}

// stateUnder gives its place with the circuit. A plug that may have lost power needs room
// anew, unless it still holds some: so the limit holds when a whole circuit comes back.
func (h *Heater) stateUnder(d rules.Decision, l budget.Load, r *devices.Relay) budget.State {
	switch {
	case d.State != devices.On:
		return budget.Idle
	case l.State == budget.Idle && r.Wanted() == devices.On && r.KnownOn():
		return budget.Running // it was pressed on, or the limit is new
	case l.State == budget.Idle:
		return budget.Waiting
	case l.State == budget.Running && h.reserved && h.circuit.counted() > h.circuit.Limit:
		return budget.Waiting // the room was taken before its on could go
	case l.State == budget.Running && !h.reserved && mayStart(r) && l.Counted < l.Watts:
		return budget.Waiting
	}
	return l.State
}

func (k *circuit) counted() (watts int) {
	for i := range k.loads {
		watts += k.loads[i].Counted
	}
	return watts
}

func (s *Site) allocate(k *circuit) {
	now := s.clock.Uptime
	moves := k.Allocate(now, k.loads)
	for _, i := range moves.Start {
		l := &k.loads[i]
		l.State, l.Since, l.Counted, l.Heating = budget.Running, now, max(l.Counted, l.Watts), false
		k.heaters[i].reserved = true
		s.wake(k.heaters[i])
	}
	for _, i := range moves.Pause {
		k.loads[i].State, k.loads[i].Since = budget.Paused, now
		s.wake(k.heaters[i])
	}
	k.again, k.starts, s.deadline = moves.Again, nil, min(s.deadline, moves.Again)
}
