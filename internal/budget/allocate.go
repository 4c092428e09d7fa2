// Package budget shares a circuit's power among its heaters: who may run now,
// and when each must start for all to be hot in time. It does no I/O and reads no clock.
package budget

import (
	"cmp"
	"math"
	"slices"
	"time"
)

const (
	// UnknownWatts is what a heater counts for until its power is known.
	UnknownWatts = 3000
	// Tolerance is how long a circuit may be over its limit before heaters are paused.
	Tolerance = 30 * time.Second
	// Dwell is the least time from a relay's on to its pause, and from a pause to its next on.
	Dwell = 5 * time.Minute

	// A heater's turn is its warm-up, or shortestTurn if that is longer, plus overrun.
	shortestTurn, overrun = 30 * time.Minute, 15 * time.Minute

	// Never is a time that does not come.
	Never = time.Duration(math.MaxInt64)
)

// State is where a heater stands with its circuit.
type State uint8

// The states.
const (
	Idle    State = iota // it is not wanted on
	Waiting              // it is wanted on, and kept off
	Paused               // it waits because it was switched off to make room
	Running              // it may be on
)

// Waits says that the heater is kept off for want of room.
func (s State) Waits() bool { return s == Waiting || s == Paused }

// Load is one heater. Times are offsets on any clock that never steps.
type Load struct {
	State State
	Since time.Duration // when it entered that state
	// Away says that it cannot be reached, so room would be wasted on it.
	Away bool
	// Watts is what it needs room for to start.
	Watts int
	// Counted is what others must leave room for, and Shown what it draws by its readings.
	// One that is not Running may have both: its off may be on its way, or be ignored.
	Counted, Shown int
	// HeatingSince is when its thermostat closed, if Heating.
	Heating      bool
	HeatingSince time.Duration
	Warmup       time.Duration
}

// Circuit remembers how long its limit has been passed.
type Circuit struct {
	Limit     int
	over      bool
	overSince time.Duration
}

// Moves is what to do, by index of load, and when to ask again if nothing changes.
type Moves struct {
	Start, Pause []int
	Again        time.Duration
}

func (m *Moves) askAt(at time.Duration) { m.Again = min(m.Again, at) }

// Allocate starts waiting heaters in order of arrival, for as long as they fit. It pauses
// others to end an overload, or when they have kept the first in line out for a whole turn.
// The room that a pause makes is given out only once that load is no longer Counted.
func (c *Circuit) Allocate(now time.Duration, loads []Load) Moves {
	moves := Moves{Again: Never}
	counted, shown := 0, 0
	for _, l := range loads {
		counted, shown = counted+l.Counted, shown+l.Shown
	}
	if shown > c.Limit {
		c.relieve(now, loads, shown-c.Limit, &moves)
		return moves
	}
	c.over = false
	line := c.line(now, loads, &moves)
	for len(line) > 0 {
		first := slices.MinFunc(line, func(a, b int) int { return cmp.Compare(loads[a].Since, loads[b].Since) })
		if counted += max(0, loads[first].Watts-loads[first].Counted); counted > c.Limit {
			makeRoom(now, loads, loads[first].Since, counted-c.Limit, &moves)
			break
		}
		moves.Start = append(moves.Start, first)
		line = slices.DeleteFunc(line, func(i int) bool { return i == first })
	}
	return moves
}

// InLine says that a load waits, and could be given room.
func (c *Circuit) InLine(l Load) bool { return l.State.Waits() && !l.Away && l.Watts <= c.Limit }

// line gives those that could start now.
func (c *Circuit) line(now time.Duration, loads []Load, moves *Moves) (line []int) {
	for i, l := range loads {
		switch {
		case !c.InLine(l):
		case l.State == Paused && now < l.Since+Dwell:
			moves.askAt(l.Since + Dwell)
		default:
			line = append(line, i)
		}
	}
	return line
}

// pausable gives the running heaters that draw and are due, the one that has been on longest first.
func pausable(now time.Duration, loads []Load, moves *Moves, due func(Load) time.Duration) (found []int) {
	for i, l := range loads {
		if l.State != Running || !l.Heating {
			continue
		}
		if at := max(due(l), l.Since+Dwell); now < at {
			moves.askAt(at)
		} else {
			found = append(found, i)
		}
	}
	slices.SortStableFunc(found, func(a, b int) int { return cmp.Compare(loads[a].Since, loads[b].Since) })
	return found
}

func (c *Circuit) relieve(now time.Duration, loads []Load, excess int, moves *Moves) {
	if !c.over {
		c.over, c.overSince = true, now
	}
	if now < c.overSince+Tolerance {
		moves.askAt(c.overSince + Tolerance)
		return
	}
	excess -= leaving(now, loads, moves, func(l Load) int { return l.Shown })
	for _, i := range pausable(now, loads, moves, func(Load) time.Duration { return now }) {
		if excess > 0 {
			excess, moves.Pause = excess-loads[i].Shown, append(moves.Pause, i)
		}
	}
	if moves.Pause != nil {
		moves.askAt(now + Tolerance)
	}
}

// leaving sums the loads whose off is too recent to be taken as ignored.
func leaving(now time.Duration, loads []Load, moves *Moves, watts func(Load) int) (sum int) {
	for _, l := range loads {
		if l.State != Running && watts(l) > 0 && now < l.Since+Tolerance {
			sum += watts(l)
			moves.askAt(l.Since + Tolerance)
		}
	}
	return sum
}

// makeRoom pauses heaters whose turn is over, if that frees enough. A turn runs from when the
// heater began to draw, or from when the line last moved, whichever is earlier.
func makeRoom(now time.Duration, loads []Load, waitingSince time.Duration, lacking int, moves *Moves) {
	if moves.Start != nil {
		moves.askAt(now + Dwell)
		return
	}
	stalled := waitingSince
	for _, l := range loads {
		if l.State == Running {
			stalled = max(stalled, l.Since)
		}
	}
	lacking -= leaving(now, loads, moves, func(l Load) int { return l.Counted })
	var pause []int
	for _, i := range pausable(now, loads, moves, func(l Load) time.Duration {
		return min(l.HeatingSince, stalled) + max(l.Warmup, shortestTurn) + overrun
	}) {
		if lacking > 0 {
			lacking, pause = lacking-loads[i].Counted, append(pause, i)
		}
	}
	if lacking <= 0 && pause != nil {
		moves.Pause = pause
		moves.askAt(now + Tolerance)
	}
}
