package heating

import (
	"cmp"
	"math"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/internal/rules"
	"github.com/tapwheel/tapwheel/internal/budget"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/warmup"
)

// Plug is a device as the gateway has it. The pointers stay good for as long as the device does.
type Plug struct {
	Device *store.Device
	Relay  *devices.Relay
	// Routed says that it has a profile and a topic to be spoken to by.
	Routed, LinkUp bool
}

// Heater is kept for a device that has a meter, a schedule with ready, or a circuit with a limit.
type Heater struct {
	model  warmup.Heater
	device *store.Device
	next   opening

	circuit *circuit // nil unless it has a limit
	place   int      // in the circuit's lists
	// need is the warm-up of its present run, or of the one that it waits for.
	need time.Duration
	// reserved says that it has been given room, and its on has yet to go.
	reserved bool
	// warmed says that it has got hot since the rules began to want it on.
	warmed bool
}

func (s *Site) newHeater(d *store.Device) *Heater {
	h := &Heater{device: d}
	if record := s.stored[d.ID]; record != nil {
		h.model.Record = *record
		delete(s.stored, d.ID)
	}
	return h
}

// Follow takes in what has become of a device, before the rules decide. h may be
// nil, and stays so if the device needs no following.
func (s *Site) Follow(h *Heater, p Plug, f rules.Facts) *Heater {
	k := s.circuitOf(p.Device)
	if h == nil {
		if k == nil && f.Earliest == 0 {
			return nil
		}
		h = s.newHeater(p.Device)
	}
	if h.circuit != k {
		s.move(h, k)
	}
	s.followRelay(h, p)
	s.followSchedule(h, f)
	return h
}

func (s *Site) followRelay(h *Heater, p Plug) {
	r, believed := p.Relay, p.Relay.Believed()
	sentOn := r.Wanted() == devices.On && r.Attempts() > 0
	switch {
	case h.reserved && sentOn && !r.KnownOn(), !h.model.On() && (sentOn || believed == devices.On):
		h.need = h.estimate(h.model.Hot, s.clock.Wall).Need
		h.model.SwitchedOn(s.now())
	case believed == devices.Off && !sentOn:
		h.model.SwitchedOff(s.now())
	}
	if h.reserved && (sentOn || r.KnownOn()) {
		h.reserved, h.load().Since = false, s.clock.Uptime
	}
	if believed == devices.None || !p.LinkUp {
		h.model.Lost()
	}
	if !s.clock.Trusted() {
		h.model.Distrust()
	}
}

// Read takes a live reading of a device's power. h may be nil.
func (s *Site) Read(h *Heater, p Plug, watts float64) *Heater {
	if h == nil {
		h = s.newHeater(p.Device)
	}
	s.followRelay(h, p) // one message may give both the state and the power
	h.model.Read(s.now(), int(math.Round(watts)))
	return h
}

// Warmup is what the rules need to know of its start; nil unless its schedule has ready. h may be nil.
func (h *Heater) Warmup() *rules.Warmup {
	if h == nil || !h.next.ready {
		return nil
	}
	return &h.next.Warmup
}

// Longest is its warm-up from stone cold. h may be nil.
func (h *Heater) Longest(now time.Time) time.Duration {
	if h == nil {
		return warmup.Default
	}
	return h.estimate(time.Time{}, now).Need
}

func (h *Heater) estimate(hot, at time.Time) warmup.Estimate {
	return estimate(&h.model.Record, h.device.Warmup, hot, at)
}

func estimate(record *warmup.Record, set devices.Warmup, hot, at time.Time) warmup.Estimate {
	if need := set.Duration(); need > 0 {
		return warmup.Estimate{Need: need}
	}
	return record.Estimate(hot, at)
}

// watts is what it needs room for. A guess is held to the limit, so that the heater can run alone and be measured.
func (h *Heater) watts() int {
	given := int(h.device.Watts)
	seen, sure := h.model.Watts()
	if given == 0 {
		seen = cmp.Or(seen, budget.UnknownWatts)
	}
	if h.circuit != nil && (given > 0 || !sure) {
		seen = min(seen, h.circuit.Limit)
	}
	return max(given, seen)
}

// plannedWatts leaves room for the mains' swings, so that a plan holds on a day when all draw more.
func (h *Heater) plannedWatts() int {
	if h.circuit == nil {
		return h.watts()
	}
	return max(h.watts(), min(h.model.MostWatts(), h.circuit.Limit))
}

func (h *Heater) draw(now time.Duration, reachable bool) warmup.Draw {
	return h.model.Draw(now, h.watts(), h.need, reachable)
}
