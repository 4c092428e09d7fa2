package health

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
)

const (
	// stuckFor is how long a heater must be seen to run against an off.
	stuckFor = 10 * time.Second
	// stuckPoll is how often a stuck heater is measured.
	stuckPoll = 30 * time.Second
	// stuckCalm is longer than a thermostat rests.
	stuckCalm = 12 * time.Hour
	// stuckKWh is what a counter must rise by to bear out draws that were each seen only once.
	stuckKWh = 0.02
)

// spell is something that has gone on since a time. The zero value has not begun.
type spell struct {
	since time.Duration
	begun bool
}

// lasted begins the spell if need be, and gives its length.
func (s *spell) lasted(now time.Duration) time.Duration {
	if !s.begun {
		*s = spell{now, true}
	}
	return now - s.since
}

func (s *spell) end() { *s = spell{} }

// stuck looks for a heater that runs while off is wanted.
//
// Behind a welded relay the thermostat still rests. So once the draw has come
// back, a reading of nothing proves nothing until the plug has been unplugged,
// or has been off and quiet for stuckCalm in all.
type stuck struct {
	raised    bool
	inherited bool  // from before a restart, with no reading since
	refusing  spell // it answers on
	drawing   spell // it says off, and draws
	first     mark  // the counter at the first draw since it said off

	bouts   uint8 // of drawing, counted up to two
	inBout  bool
	resting spell
	calm    time.Duration // spent resting since the last bout, before the present spell
}

func (s *stuck) answeredOn(now time.Duration) {
	if s.refusing.lasted(now) >= stuckFor {
		s.raised = true
	}
}

func (s *stuck) switched(now time.Duration, to devices.State) {
	s.calm += s.resting.lasted(now)
	s.resting.end()
	s.refusing.end()
	s.drawing.end()
	s.first = mark{}
	if to == devices.Off && s.bouts == 0 {
		s.raised = false
	}
}

func (s *stuck) unplugged() { s.bouts, s.inBout = min(s.bouts, 1), false }

func (s *stuck) drew(now time.Duration, counter mark) {
	if !s.first.known {
		s.first = counter
	}
	// A small tank's draws may all be shorter than the plug's period.
	cameBack := !s.drawing.begun && counter.kWh-s.first.kWh >= stuckKWh
	if cameBack {
		s.bouts = 2
	}
	if s.drawing.lasted(now) >= stuckFor || cameBack {
		s.raise()
	}
}

func (s *stuck) raise() {
	if !s.inBout {
		s.bouts = min(2, s.bouts+1)
	}
	s.raised, s.inBout, s.calm = true, true, 0
	s.resting.end()
}

func (s *stuck) quiet(now time.Duration) {
	s.inBout = false
	s.drawing.end()
	if s.calm+s.resting.lasted(now) >= stuckCalm {
		s.bouts = 0
	}
	s.raised = s.raised && s.bouts > 1
}

// pause is how long after a draw the plug is measured again.
func (s *stuck) pause() time.Duration {
	if s.inBout {
		return stuckPoll
	}
	return stuckFor
}

// due is when one reading is enough, because a second that could have
// contradicted it has had time to come. A cache's silence says nothing.
func (s *stuck) due(g *gauge) time.Duration {
	if !s.drawing.begun || s.inBout || g.kind.Cached {
		return never
	}
	return s.drawing.since + g.longestWait()
}
