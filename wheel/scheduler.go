package wheel

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"
)

// ErrStopped reports that [Scheduler.Stop] has been called.
var ErrStopped = errors.New("wheel: the scheduler has stopped")

// Options configure a [Scheduler]. The zero value is ready to use.
type Options struct {
	Config
	// Workers is the most callbacks that run at once. With 0 or 1 they run
	// inline, in order, on the one goroutine that keeps time, so a slow one
	// delays the rest. A due timer stays pending, and can be cancelled, until a
	// worker is free.
	Workers int
	// OnPanic is given the value and stack of a callback's panic, on the worker
	// that ran it. The default logs them with log/slog. A panic in OnPanic itself
	// is not contained.
	OnPanic func(value any, stack []byte)
}

// A Scheduler runs functions at their time, never early, from a [Wheel] that it
// drives itself. It is safe for concurrent use, and its callbacks may call any
// method but Stop.
type Scheduler struct {
	start   time.Time
	onPanic func(value any, stack []byte)
	workers sync.WaitGroup
	quit    chan struct{}
	alarm   *time.Timer // wakes one idle worker

	mu      sync.Mutex
	wheel   *Wheel[func()]
	alarmAt time.Duration // forever when the alarm is not set
	idle    int           // workers waiting for the alarm
	stopped bool
}

// NewScheduler starts a scheduler, whose goroutines last until Stop.
func NewScheduler(o Options) (*Scheduler, error) {
	if o.Workers < 0 {
		return nil, fmt.Errorf("wheel: Workers is %d; use a positive count, or 0 to run callbacks inline", o.Workers)
	}
	w, err := New[func()](o.Config)
	if err != nil {
		return nil, err
	}
	if o.OnPanic == nil {
		o.OnPanic = logPanic
	}
	s := &Scheduler{
		start:   time.Now(),
		onPanic: o.OnPanic,
		quit:    make(chan struct{}),
		alarm:   time.NewTimer(forever),
		wheel:   w,
		alarmAt: forever,
	}
	s.alarm.Stop()
	for range max(o.Workers, 1) {
		s.workers.Go(s.work)
	}
	return s, nil
}

func logPanic(value any, stack []byte) {
	slog.Error("wheel: a callback panicked", "panic", value, "stack", string(stack))
}

// Len returns the number of pending timers, repeating tasks in mid-run included.
func (s *Scheduler) Len() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.wheel.Len()
}

// Unfired is a timer that was still pending when its scheduler stopped.
type Unfired struct {
	Handle Handle
	Due    time.Time // its deadline, rounded up to its tick
	Func   func()    // for a repeating task, one run
}

// Stop returns the timers that never fired, earliest first; later calls return
// none. No callback is running or starts after it returns. Since it waits for
// those under way, a callback must use "go s.Stop()".
func (s *Scheduler) Stop() []Unfired {
	s.mu.Lock()
	if !s.stopped {
		s.stopped = true
		close(s.quit)
	}
	s.mu.Unlock()
	s.workers.Wait()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.alarm.Stop()
	w := s.wheel
	w.settle()
	unfired := make([]Unfired, 0, w.Len())
	for slot := range w.slots {
		for i := w.slots[slot].head; i != 0; i = w.slots[slot].head {
			n := w.nodes.at(i)
			unfired = append(unfired, Unfired{w.nodes.handle(i), s.start.Add(time.Duration(n.due)), n.value})
			w.remove(i, n)
		}
	}
	slices.SortStableFunc(unfired, func(a, b Unfired) int { return a.Due.Compare(b.Due) })
	return unfired
}
