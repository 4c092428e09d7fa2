package wheel_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapwheel/tapwheel/wheel"
)

func newScheduler(t testing.TB, o wheel.Options) *wheel.Scheduler {
	t.Helper()
	s, err := wheel.NewScheduler(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Stop() })
	return s
}

// scene is a scheduler on fake time, with a record of what ran when.
type scene struct {
	*wheel.Scheduler
	t      *testing.T
	start  time.Time
	mu     sync.Mutex
	events []string
}

func play(t *testing.T, o wheel.Options, script func(*testing.T, *scene)) {
	synctest.Test(t, func(t *testing.T) {
		script(t, &scene{Scheduler: newScheduler(t, o), t: t, start: time.Now()})
	})
}

// task returns a callback that records its start and then takes a while.
func (s *scene) task(name string, takes time.Duration) func() {
	return func() {
		s.mu.Lock()
		s.events = append(s.events, fmt.Sprint(time.Since(s.start), " ", name))
		s.mu.Unlock()
		time.Sleep(takes)
	}
}

// expect lets d pass and checks all that has run so far.
func (s *scene) expect(d time.Duration, want ...string) {
	s.t.Helper()
	time.Sleep(d)
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(s.events, want) {
		s.t.Fatalf("ran %q, want %q", s.events, want)
	}
}

func TestCallbacksRunAtTheirTick(t *testing.T) {
	play(t, wheel.Options{Config: wheel.Config{Tick: 100 * ms, Slots: 512}}, func(t *testing.T, s *scene) {
		must(s.After(7*day, s.task("week", 0)))
		s.expect(time.Second)
		must(s.After(math.MaxInt64, s.task("never", 0)))
		must(s.At(s.start.AddDate(1000, 0, 0), s.task("never", 0)))
		must(s.At(s.start.Add(100*time.Second), s.task("at", 0)))
		must(s.After(101*ms, s.task("rounded", 0)))
		must(s.At(time.Time{}, s.task("past", 0)))
		s.expect(8*day, "1s past", "1.2s rounded", "1m40s at", "168h0m0s week")
		if s.Len() != 2 {
			t.Fatalf("Len = %d, want 2", s.Len())
		}
	})
}

func TestCancelAndReset(t *testing.T) {
	play(t, wheel.Options{}, func(t *testing.T, s *scene) {
		gone := must(s.After(5*ms, s.task("gone", 0)))
		later := must(s.After(10*ms, s.task("later", 0)))
		sooner := must(s.After(day, s.task("sooner", 0)))
		synctest.Wait()
		if !s.Cancel(gone) || !s.Reset(later, 20*ms) || !s.ResetAt(sooner, s.start.Add(2*ms)) {
			t.Fatal("a pending timer was not found")
		}
		s.expect(2*day, "2ms sooner", "20ms later")
		if s.Cancel(later) || s.Reset(sooner, ms) || s.Reset(gone, ms) {
			t.Fatal("a finished timer was found")
		}
	})
}

func TestWorkersBoundCallbacksAndWaitingOnesStayCancellable(t *testing.T) {
	for workers, want := range map[int][]string{
		0: {"1ms job", "11ms job", "21ms job", "31ms job"},
		3: {"1ms job", "1ms job", "1ms job", "11ms job"},
	} {
		play(t, wheel.Options{Workers: workers}, func(t *testing.T, s *scene) {
			var last wheel.Handle
			for range 5 {
				last = must(s.After(ms, s.task("job", 10*ms)))
			}
			time.Sleep(5 * ms)
			if !s.Cancel(last) {
				t.Fatal("a timer waiting for a worker could not be cancelled")
			}
			s.expect(day, want...)
		})
	}
}

func TestSlowCallbackDoesNotDelayAFreeWorker(t *testing.T) {
	play(t, wheel.Options{Workers: 2}, func(_ *testing.T, s *scene) {
		must(s.After(ms, s.task("slow", day)))
		must(s.After(5*ms, s.task("next", 0)))
		s.expect(time.Second, "1ms slow", "5ms next")
	})
}

func TestPanicIsReportedAndTheRestRuns(t *testing.T) {
	var reports []any
	onPanic := func(value any, stack []byte) {
		reports = append(reports, value)
		if !bytes.Contains(stack, []byte(t.Name())) {
			t.Errorf("the stack does not show the callback:\n%s", stack)
		}
	}
	play(t, wheel.Options{OnPanic: onPanic}, func(t *testing.T, s *scene) {
		must(s.After(ms, func() { panic("once") }))
		must(s.After(ms, runtime.Goexit))
		must(s.Repeat(ms, func() (time.Duration, bool) { panic("repeating") }))
		must(s.After(ms, s.task("survivor", 0)))
		s.expect(time.Second, "1ms survivor")
		if !slices.Equal(reports, []any{"once", "repeating"}) || s.Len() != 0 {
			t.Fatalf("reported %v, with %d pending", reports, s.Len())
		}
	})
}

func TestPanicIsLoggedByDefault(t *testing.T) {
	var logged strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	play(t, wheel.Options{}, func(_ *testing.T, s *scene) {
		must(s.After(ms, func() { panic("boom") }))
		s.expect(time.Second)
	})
	if !strings.Contains(logged.String(), "panic=boom") {
		t.Fatalf("logged %q", logged.String())
	}
}

func TestRepeatKeepsItsHandleAndItsPlace(t *testing.T) {
	play(t, wheel.Options{Config: wheel.Config{MaxPending: 1}, Workers: 2}, func(t *testing.T, s *scene) {
		h := must(s.Repeat(10*ms, func() (time.Duration, bool) {
			s.task("run", 4*ms)()
			return 6 * ms, true
		}))
		s.expect(22*ms, "10ms run", "20ms run")
		if _, err := s.After(ms, func() {}); !errors.Is(err, wheel.ErrFull) || s.Reset(h, 0) {
			t.Fatalf("in mid-run, After = %v, or Reset succeeded", err)
		}
		time.Sleep(3 * ms)
		if !s.Reset(h, 25*ms) {
			t.Fatal("Reset between runs failed")
		}
		time.Sleep(26 * ms)
		if !s.Cancel(h) {
			t.Fatal("Cancel in mid-run failed")
		}
		must(s.After(10*ms, s.task("successor", 0)))
		s.expect(time.Second, "10ms run", "20ms run", "50ms run", "61ms successor")
	})
}

func TestStopWaitsAndReturnsWhatNeverFired(t *testing.T) {
	play(t, wheel.Options{Config: wheel.Config{Slots: 7}}, func(t *testing.T, s *scene) {
		far := must(s.After(day, s.task("far", 0)))
		repeating := must(s.Repeat(ms, func() (time.Duration, bool) {
			s.task("slow", 9*ms)()
			return 5 * ms, true
		}))
		overdue := must(s.After(2*ms, s.task("overdue", 0)))
		time.Sleep(3 * ms)

		unfired := s.Stop()
		var handles []wheel.Handle
		var dues []time.Duration
		for _, u := range unfired {
			handles, dues = append(handles, u.Handle), append(dues, u.Due.Sub(s.start))
		}
		if !slices.Equal(handles, []wheel.Handle{overdue, repeating, far}) || !slices.Equal(dues, []time.Duration{2 * ms, 15 * ms, day}) {
			t.Fatalf("Stop returned %v, due at %v", handles, dues)
		}
		unfired[2].Func()
		s.expect(2*day, "1ms slow", "10ms far")

		if _, err := s.After(ms, func() {}); !errors.Is(err, wheel.ErrStopped) {
			t.Fatalf("After = %v, want ErrStopped", err)
		}
		if s.Len() != 0 || s.Cancel(far) || len(s.Stop()) != 0 {
			t.Fatal("a timer outlived Stop")
		}
	})
}

func TestSchedulerRefusesBadInput(t *testing.T) {
	for field, o := range map[string]wheel.Options{
		"Workers": {Workers: -1},
		"Tick":    {Config: wheel.Config{Tick: -1}},
	} {
		if _, err := wheel.NewScheduler(o); err == nil || !strings.Contains(err.Error(), field) {
			t.Errorf("bad %s: %v", field, err)
		}
	}
	s := newScheduler(t, wheel.Options{})
	if _, err := s.After(0, nil); !errors.Is(err, wheel.ErrNilFunc) {
		t.Errorf("After(nil) = %v", err)
	}
	if _, err := s.Repeat(0, nil); !errors.Is(err, wheel.ErrNilFunc) {
		t.Errorf("Repeat(nil) = %v", err)
	}
}
