// Package heating follows each heater's warm-up, plans when it starts, and
// holds circuits to their limits. It comes after the rules: it can keep off
// what they want on, and never the reverse.
package heating

import (
	"maps"
	"slices"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/warmup"
)

// Site is the heaters that need following, and the circuits that have a limit.
type Site struct {
	clock    *clock.Timeline
	circuits map[devices.CircuitName]*circuit
	deadline clock.Instant // no circuit has business before it
	woken    []devices.ID

	stored  map[devices.ID]*warmup.Record // those that no heater has taken yet
	unsaved map[devices.ID]*warmup.Record
}

// New starts from a stored state, which it takes over.
func New(timeline *clock.Timeline, snapshot *store.Snapshot) *Site {
	s := &Site{
		clock: timeline, circuits: map[devices.CircuitName]*circuit{}, deadline: clock.Never,
		stored: map[devices.ID]*warmup.Record{}, unsaved: map[devices.ID]*warmup.Record{},
	}
	for _, row := range snapshot.Devices {
		if record := snapshot.Warmups[row.ID]; record != nil {
			s.stored[row.ID] = record
		}
	}
	for id := range snapshot.Warmups {
		if s.stored[id] == nil {
			s.unsaved[id] = nil
		}
	}
	return s
}

// Limit takes the circuits' limits. Every device must then be brought up to date.
func (s *Site) Limit(maxWatts map[devices.CircuitName]int) {
	maps.DeleteFunc(s.circuits, func(name devices.CircuitName, _ *circuit) bool { return maxWatts[name] == 0 })
	for name, limit := range maxWatts {
		if s.circuits[name] == nil {
			s.circuits[name] = &circuit{name: name}
		}
		s.circuits[name].Limit = limit
		s.replanSoon(s.circuits[name])
	}
}

// Deadline is when Advance next has something to do.
func (s *Site) Deadline() clock.Instant {
	if len(s.woken) > 0 {
		return s.clock.Uptime
	}
	return s.deadline
}

// Advance does the circuits' business, and gives at most so many devices that must be brought up to date.
func (s *Site) Advance(most int) []devices.ID {
	if now := s.clock.Uptime; now >= s.deadline {
		s.deadline = clock.Never
		for _, name := range slices.Sorted(maps.Keys(s.circuits)) {
			k := s.circuits[name]
			if k.unplanned {
				s.plan(k)
			}
			if now >= k.again {
				s.allocate(k)
			}
			s.deadline = min(s.deadline, k.again)
		}
	}
	due := s.woken[:min(most, len(s.woken))]
	s.woken = s.woken[len(due):]
	return due
}

func (s *Site) wake(h *Heater) { s.woken = append(s.woken, h.device.ID) }

func (s *Site) now() warmup.Moment { return warmup.Moment{Wall: s.clock.Wall, Steady: s.clock.Uptime} }

func (s *Site) circuitOf(d *store.Device) *circuit {
	return s.circuits[d.Circuit.OrDefault()]
}

// Forget drops a device that has been deleted, or moved to another plug. h may be nil.
func (s *Site) Forget(id devices.ID, h *Heater) {
	if h != nil || s.stored[id] != nil {
		s.unsaved[id] = nil
		delete(s.stored, id)
	}
	if h != nil {
		s.move(h, nil)
	}
}

// Dirty is never true: what is learnt is not worth a write of its own.
func (s *Site) Dirty() bool { return false }

// Fill adds to a batch that will be written anyway.
func (s *Site) Fill(b *store.Batch) {
	if len(s.unsaved) > 0 && !b.Empty() {
		b.Warmups, s.unsaved = s.unsaved, map[devices.ID]*warmup.Record{}
	}
}

// Committed keeps for a later commit what a failed one held.
func (s *Site) Committed(b *store.Batch, err error) {
	if err != nil && b.Warmups != nil {
		newer := s.unsaved
		s.unsaved = maps.Clone(b.Warmups)
		maps.Copy(s.unsaved, newer)
	}
}
