package wheel_test

import (
	"errors"
	"flag"
	"math"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tapwheel/tapwheel/wheel"
)

// TestMain fixes the seed; -rapid.seed and -rapid.checks override these values.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "500")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

type entry struct {
	id  int
	due time.Duration
}

// model runs a sorted list beside a wheel and compares every answer.
type model struct {
	config     wheel.Config
	wheel      *wheel.Wheel[int]
	handles    []wheel.Handle  // by id, dead ones included
	asked      []time.Duration // by id
	sorted     []entry
	now        time.Duration
	mayBeEarly bool // whether Next is allowed to be
}

func (m *model) drawTime(t *rapid.T) time.Duration {
	round := m.config.Tick * time.Duration(m.config.Slots)
	switch rapid.IntRange(0, 9).Draw(t, "reach") {
	case 0:
		return time.Duration(rapid.Int64Range(-5, math.MaxInt64/2).Draw(t, "anywhere"))
	case 1, 2, 3:
		return m.now + round*time.Duration(rapid.IntRange(-1, 3).Draw(t, "rounds"))
	case 4, 5, 6:
		return m.now + time.Duration(rapid.Int64Range(-int64(round), 3*int64(round)).Draw(t, "far"))
	default:
		return m.now + time.Duration(rapid.Int64Range(-int64(m.config.Tick), 2*int64(m.config.Tick)).Draw(t, "near"))
	}
}

func (m *model) drawID(t *rapid.T) int {
	if len(m.handles) == 0 {
		t.Skip("no timer yet")
	}
	return len(m.handles) - 1 - rapid.IntRange(0, len(m.handles)-1).Draw(t, "age")
}

func (m *model) insert(id int, at time.Duration) {
	m.asked[id] = at
	at = max(at, 0)
	due := at.Truncate(m.config.Tick)
	if due < at {
		due += m.config.Tick
	}
	if at <= m.now {
		due = min(due, m.now)
	}
	i := len(m.sorted)
	for i > 0 && m.sorted[i-1].due > due {
		i--
	}
	m.sorted = slices.Insert(m.sorted, i, entry{id, due})
}

func (m *model) remove(id int) bool {
	before := len(m.sorted)
	m.sorted = slices.DeleteFunc(m.sorted, func(e entry) bool { return e.id == id })
	found := len(m.sorted) < before
	m.mayBeEarly = m.mayBeEarly || found
	return found
}

func (m *model) add(t *rapid.T) {
	at, id := m.drawTime(t), len(m.handles)
	for range rapid.IntRange(1, 3).Draw(t, "copies") {
		h, err := m.wheel.Add(at, id)
		if m.config.MaxPending > 0 && len(m.sorted) == m.config.MaxPending {
			if !errors.Is(err, wheel.ErrFull) || h != (wheel.Handle{}) {
				t.Fatalf("Add at the cap = %v, %v", h, err)
			}
			return
		}
		if err != nil || h == (wheel.Handle{}) || slices.Contains(m.handles, h) {
			t.Fatalf("Add = %v, %v; want a new handle", h, err)
		}
		m.handles, m.asked = append(m.handles, h), append(m.asked, 0)
		m.insert(id, at)
		id++
	}
}

func (m *model) cancel(t *rapid.T) {
	id := m.drawID(t)
	if got, want := m.wheel.Cancel(m.handles[id]), m.remove(id); got != want {
		t.Fatalf("Cancel(%d) = %v, want %v", id, got, want)
	}
}

func (m *model) reset(t *rapid.T) {
	id, at := m.drawID(t), m.drawTime(t)
	got, want := m.wheel.Reset(m.handles[id], at), m.remove(id)
	if got != want {
		t.Fatalf("Reset(%d) = %v, want %v", id, got, want)
	}
	if want {
		m.insert(id, at)
	}
}

// storm makes enough changes between two pops to fill the backlog.
func (m *model) storm(t *rapid.T) {
	m.add(t)
	changes := []func(*rapid.T){m.add, m.cancel, m.cancel, m.reset, m.reset}
	for range rapid.SampledFrom([]int{10, 70, 200}).Draw(t, "changes") {
		rapid.SampledFrom(changes).Draw(t, "change")(t)
		m.check(t)
	}
}

func (m *model) pop(t *rapid.T, now time.Duration) bool {
	m.now = now
	id, ok := m.wheel.Pop(now)
	if want := len(m.sorted) > 0 && m.sorted[0].due <= now; ok != want || ok && id != m.sorted[0].id {
		t.Fatalf("Pop(%d) = %d, %v; pending: %v", now, id, ok, m.sorted)
	}
	if ok {
		if m.asked[id] > now {
			t.Fatalf("Pop(%d) fired a timer set for %d", now, m.asked[id])
		}
		m.sorted = m.sorted[1:]
	}
	return ok
}

func (m *model) popAtNext(t *rapid.T) {
	next, ok := m.wheel.Next()
	if !ok || next > math.MaxInt64/2 {
		t.Skip("nothing to wait for")
	}
	if !m.pop(t, next) {
		if next, _ = m.wheel.Next(); next != m.sorted[0].due {
			t.Fatalf("Next = %d after an idle Pop, want %d", next, m.sorted[0].due)
		}
	}
}

func (m *model) check(t *rapid.T) {
	next, ok := m.wheel.Next()
	if m.wheel.Len() != len(m.sorted) || ok != (len(m.sorted) > 0) {
		t.Fatalf("Len = %d, Next ok = %v; pending: %v", m.wheel.Len(), ok, m.sorted)
	}
	if ok && (next > m.sorted[0].due || next < m.sorted[0].due && !m.mayBeEarly) {
		t.Fatalf("Next = %d; pending: %v", next, m.sorted)
	}
}

func TestWheelMatchesSortedList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := &model{config: wheel.Config{
			Tick:       rapid.SampledFrom([]time.Duration{1, 7, time.Millisecond}).Draw(t, "tick"),
			Slots:      rapid.SampledFrom([]int{1, 2, 3, 8, 9, 60, 65, 513}).Draw(t, "slots"),
			MaxPending: rapid.SampledFrom([]int{0, 0, 5}).Draw(t, "cap"),
		}}
		m.wheel = newWheel[int](t, m.config)
		actions := map[string]func(*rapid.T){
			"":            m.check,
			"add":         m.add,
			"pop":         func(t *rapid.T) { m.pop(t, m.now) },
			"jump":        func(t *rapid.T) { m.pop(t, m.drawTime(t)) },
			"pop at next": m.popAtNext,
		}
		// Runs without these hold Next to the exact tick throughout.
		if rapid.Bool().Draw(t, "cancels") {
			actions["cancel"], actions["reset"], actions["storm"] = m.cancel, m.reset, m.storm
		}
		t.Repeat(actions)
		for m.pop(t, math.MaxInt64) {
			m.check(t)
		}
	})
}
