package wheel_test

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/tapwheel/tapwheel/wheel"
)

const (
	ms  = time.Millisecond
	day = 24 * time.Hour
)

// fataler is what tests, benchmarks and property tests have in common.
type fataler interface {
	Helper()
	Fatal(...any)
}

func newWheel[T any](t fataler, c wheel.Config) *wheel.Wheel[T] {
	t.Helper()
	w, err := wheel.New[T](c)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// must unwraps the result of adding a timer that has no reason to be refused.
func must(h wheel.Handle, err error) wheel.Handle {
	if err != nil {
		panic(err)
	}
	return h
}

func expectPops[T comparable](t *testing.T, w *wheel.Wheel[T], now time.Duration, want ...T) {
	t.Helper()
	var got []T
	for v, ok := w.Pop(now); ok; v, ok = w.Pop(now) {
		got = append(got, v)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("at %v popped %v, want %v", now, got, want)
	}
}

func TestDelaysAroundWholeRoundsFromEveryPosition(t *testing.T) {
	delays := []time.Duration{59 * ms, 60 * ms, 61 * ms, 120 * ms}
	for start := time.Duration(0); start < 120*ms; start += ms {
		w := newWheel[time.Duration](t, wheel.Config{Tick: ms, Slots: 60})
		expectPops(t, w, start)
		for _, d := range delays {
			must(w.Add(start+d, d))
		}
		for d := time.Duration(0); d <= 181*ms; d += ms {
			if slices.Contains(delays, d) {
				expectPops(t, w, start+d, d)
			} else {
				expectPops(t, w, start+d)
			}
		}
	}
}

func TestShortTimerBehindLongOneInItsSlot(t *testing.T) {
	w := newWheel[string](t, wheel.Config{Tick: ms, Slots: 60})
	must(w.Add(125*ms, "long"))
	must(w.Add(5*ms, "short"))
	expectPops(t, w, 5*ms-1)
	expectPops(t, w, 5*ms, "short")
	expectPops(t, w, 65*ms)
	expectPops(t, w, 125*ms, "long")
}

func TestCancelInTheDueTick(t *testing.T) {
	w := newWheel[string](t, wheel.Config{})
	first, second := must(w.Add(ms, "first")), must(w.Add(ms, "second"))
	must(w.Add(ms, "third"))
	if v, _ := w.Pop(ms); v != "first" {
		t.Fatalf("popped %q", v)
	}
	if w.Cancel(first) || !w.Cancel(second) || w.Cancel(second) {
		t.Fatal("only the timer not yet popped can be cancelled, and only once")
	}
	expectPops(t, w, ms, "third")
	if w.Len() != 0 {
		t.Fatalf("Len = %d", w.Len())
	}
}

func TestPastTimeIsDueInMidTick(t *testing.T) {
	w := newWheel[string](t, wheel.Config{Tick: 100 * ms})
	expectPops(t, w, 150*ms)
	must(w.Add(150*ms, "now"))
	must(w.Add(151*ms, "soon"))
	must(w.Add(math.MinInt64, "long ago"))
	expectPops(t, w, 149*ms, "long ago")
	expectPops(t, w, 150*ms, "now")
	expectPops(t, w, 200*ms, "soon")
}

func TestLatestTimeDoesNotOverflow(t *testing.T) {
	for _, tick := range []time.Duration{1, ms, math.MaxInt64 - 1, math.MaxInt64} {
		w := newWheel[string](t, wheel.Config{Tick: tick})
		must(w.Add(math.MaxInt64, "last"))
		expectPops(t, w, math.MaxInt64-1)
		expectPops(t, w, math.MaxInt64, "last")
	}
}

func TestOneWakeUpForEachTimerOfADayAndNoneForLaterRounds(t *testing.T) {
	const timers = 5000
	w := newWheel[time.Duration](t, wheel.Config{Tick: ms, Slots: 1 << 16})
	for at := day; at > 0; at -= day / timers {
		must(w.Add(at, at))
	}
	for range timers {
		next, _ := w.Next()
		expectPops(t, w, next, next)
	}
	if next, ok := w.Next(); ok {
		t.Fatalf("an empty wheel wakes at %v", next)
	}
}

func TestZeroHandleNamesNoTimer(t *testing.T) {
	w := newWheel[int](t, wheel.Config{})
	for range 2 {
		if w.Cancel(wheel.Handle{}) || w.Reset(wheel.Handle{}, 0) {
			t.Fatal("the zero handle matched")
		}
		must(w.Add(ms, 1))
	}
}

func TestCancelledValueIsLetGo(t *testing.T) {
	type value [64]byte
	for after, then := range map[string]func(*wheel.Wheel[*value], wheel.Handle){
		"a Pop":           func(w *wheel.Wheel[*value], _ wheel.Handle) { w.Pop(0) },
		"the last Cancel": func(w *wheel.Wheel[*value], other wheel.Handle) { w.Cancel(other) },
		"64 more changes": func(w *wheel.Wheel[*value], other wheel.Handle) {
			for range 64 {
				w.Reset(other, day)
			}
		},
	} {
		w, v := newWheel[*value](t, wheel.Config{}), new(value)
		watched, other := weak.Make(v), must(w.Add(day, nil))
		w.Cancel(must(w.Add(day, v)))
		then(w, other)
		runtime.GC()
		if watched.Value() != nil {
			t.Errorf("the value is still held after %s", after)
		}
		runtime.KeepAlive(w)
	}
}

func TestChurnReusesNodesAndAllocatesNothing(t *testing.T) {
	w := newWheel[int](t, wheel.Config{})
	handles := make([]wheel.Handle, 5000) // more than a chunk, so a run that reused nothing would allocate
	// The count is the whole process's, and the mean is rounded down: many runs leave the runtime's own out.
	allocations := testing.AllocsPerRun(20, func() {
		for i := range handles {
			handles[i] = must(w.Add(time.Duration(i)*ms, i))
		}
		for i := range handles {
			h := handles[i*7%len(handles)]
			if !w.Reset(h, day) || !w.Cancel(h) {
				t.Fatal("a pending timer was not found")
			}
		}
	})
	if allocations != 0 {
		t.Fatalf("%v allocations", allocations)
	}
}

func TestBadConfigNamesItsField(t *testing.T) {
	for want, c := range map[string]wheel.Config{
		"Tick is -1ms":      {Tick: -ms},
		"Slots is -1":       {Slots: -1},
		"Slots is 16777217": {Slots: wheel.MaxSlots + 1},
		"MaxPending is -1":  {MaxPending: -1},
	} {
		if _, err := wheel.New[int](c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("New(%+v) = %v, want %q", c, err, want)
		}
	}
}
