package wheel

import (
	"runtime/debug"
	"time"
)

// work runs callbacks until Stop. Workers take them straight from the wheel:
// with no queue between, a timer is always either cancellable or being run.
func (s *Scheduler) work() {
	finished := false
	defer func() {
		if finished {
			return
		}
		// A callback panicked or called runtime.Goexit. The replacement starts
		// after the report, which keeps to the bound on workers.
		defer s.workers.Go(s.work)
		if value := recover(); value != nil {
			s.onPanic(value, debug.Stack())
		}
	}()
	for f := s.await(); f != nil; f = s.await() {
		f()
	}
	finished = true
}

// await sleeps until a callback is due and returns it, or nil after Stop.
func (s *Scheduler) await() func() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.stopped {
		f := s.take(s.wheel.now) // a burst reads the clock once
		if f == nil {
			f = s.take(time.Since(s.start))
		}
		if f != nil {
			s.setAlarm() // another worker keeps time meanwhile
			return f
		}
		s.sleep()
	}
	return nil
}

// take claims the first callback due by now, or returns nil. It needs s.mu held.
func (s *Scheduler) take(now time.Duration) func() {
	w := s.wheel
	i, n := w.peek(now)
	if n == nil {
		return nil
	}
	f := n.value
	if w.nodes.tag(i).state() == once {
		w.remove(i, n)
	} else {
		w.nodes.setState(i, running)
		w.unlink(i, n)
		due, slot := w.place(forever)
		w.link(i, n, due, slot)
	}
	w.advance()
	return f
}

// sleep gives up s.mu until the alarm or Stop.
func (s *Scheduler) sleep() {
	s.idle++
	s.setAlarm()
	s.mu.Unlock()
	select {
	case <-s.alarm.C:
	case <-s.quit:
	}
	s.mu.Lock()
	s.idle--
	s.alarmAt = forever
}

// setAlarm makes sure that an idle worker wakes for the earliest timer; a busy
// one looks for itself when it finishes. It needs s.mu held.
func (s *Scheduler) setAlarm() {
	if next, ok := s.wheel.Next(); ok && next < s.alarmAt && s.idle > 0 {
		s.alarmAt = next
		s.alarm.Reset(next - time.Since(s.start))
	}
}
