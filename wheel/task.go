package wheel

import (
	"errors"
	"time"
)

// ErrNilFunc reports an attempt to schedule a nil function.
var ErrNilFunc = errors.New("wheel: the function is nil")

// After runs f once, d from now. It fails with [ErrFull], [ErrStopped] or
// [ErrNilFunc].
func (s *Scheduler) After(d time.Duration, f func()) (Handle, error) {
	return s.addOnce(s.offsetAfter(d), f)
}

// At runs f once, at t, and fails as After does. The wait is fixed by this
// call: a later step of the wall clock does not move it. A t derived from
// time.Now spares the clock reading that After makes.
func (s *Scheduler) At(t time.Time, f func()) (Handle, error) {
	return s.addOnce(s.offsetAt(t), f)
}

// Repeat runs f d from now and then, for as long as f returns true, again after
// the delay it returns. It fails as After does.
//
// Runs never overlap. The task keeps its handle and its place under the cap
// until f returns false or panics, or the handle is cancelled.
func (s *Scheduler) Repeat(d time.Duration, f func() (next time.Duration, again bool)) (Handle, error) {
	if f == nil {
		return Handle{}, ErrNilFunc
	}
	at := s.offsetAfter(d)
	s.mu.Lock()
	defer s.mu.Unlock()
	var self Handle
	self, err := s.add(at, func() {
		next, again := time.Duration(0), false
		defer func() { s.endRun(self, next, again) }()
		next, again = f()
	})
	if err == nil {
		s.wheel.nodes.setState(self.index, repeating)
	}
	return self, err
}

// Cancel removes h's timer and reports whether it was pending. After true, its
// function is not called again, though a repeating task finishes a run that a
// worker has already taken.
func (s *Scheduler) Cancel(h Handle) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.wheel.Cancel(h)
}

// Reset moves h's timer to d from now; h stays valid. It does nothing and
// returns false if the timer has fired or been cancelled, or is a repeating
// task in mid-run, whose own result sets its next time.
func (s *Scheduler) Reset(h Handle, d time.Duration) bool {
	return s.move(h, s.offsetAfter(d))
}

// ResetAt is Reset to the time t, which it reads as [Scheduler.At] does.
func (s *Scheduler) ResetAt(h Handle, t time.Time) bool {
	return s.move(h, s.offsetAt(t))
}

func (s *Scheduler) offsetAfter(d time.Duration) time.Duration {
	now := time.Since(s.start)
	return now + min(d, forever-now)
}

func (s *Scheduler) offsetAt(t time.Time) time.Duration {
	if t == t.Round(0) { //nolint:staticcheck // Unlike Equal, == sees the monotonic reading.
		// t is wall time only, and that clock may have stepped since the start.
		return s.offsetAfter(time.Until(t))
	}
	return t.Sub(s.start)
}

func (s *Scheduler) addOnce(at time.Duration, f func()) (Handle, error) {
	if f == nil {
		return Handle{}, ErrNilFunc
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.add(at, f)
}

// add needs s.mu held.
func (s *Scheduler) add(at time.Duration, f func()) (Handle, error) {
	if s.stopped {
		return Handle{}, ErrStopped
	}
	h, err := s.wheel.Add(at, f)
	s.setAlarm()
	return h, err
}

func (s *Scheduler) move(h Handle, at time.Duration) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.wheel.nodes.state(h) == running || !s.wheel.Reset(h, at) {
		return false
	}
	s.setAlarm()
	return true
}

// endRun re-arms or removes a repeating task, unless it was cancelled in mid-run.
func (s *Scheduler) endRun(h Handle, next time.Duration, again bool) {
	if !again {
		s.Cancel(h)
		return
	}
	at := s.offsetAfter(next)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.wheel.Reset(h, at) {
		s.wheel.nodes.setState(h.index, repeating)
		s.setAlarm()
	}
}
