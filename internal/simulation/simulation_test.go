package simulation

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	quickWeeks = 4
	shownLines = 60
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(800) // the heap is small, and turns over fast
	m.Run()
}

func TestWeeks(t *testing.T) {
	first := setting(t, "TAPWHEEL_FIRST_SEED", 1)
	last := first + setting(t, "TAPWHEEL_WEEKS", quickWeeks) - 1
	replay := setting(t, "TAPWHEEL_SEED", 0)
	if replay != 0 {
		first, last = replay, replay
	}
	for seed := first; seed <= last; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(seed, stateDir(t))
			err := w.runWeek()
			if replay != 0 {
				t.Log("\n" + strings.Join(w.transcript(len(w.notes)), "\n"))
			} else if err != nil {
				t.Log("\n" + strings.Join(w.transcript(shownLines), "\n"))
			}
			if err != nil {
				t.Errorf("seed %d: %v\nreplay: TAPWHEEL_SEED=%[1]d go test ./internal/simulation -v", seed, err)
			}
		})
	}
}

func TestSameSeedSameRun(t *testing.T) {
	run := func(seed int) []string {
		w := newWorld(seed, stateDir(t))
		if err := w.run(func() { w.heal(); w.storm() }); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		return w.transcript(len(w.notes))
	}
	first := run(1)
	if !slices.Equal(first, run(1)) {
		t.Error("one seed gave two different runs")
	}
	if slices.Equal(first, run(2)) {
		t.Error("two seeds gave the same run")
	}
}

func setting(t *testing.T, name string, fallback int) int {
	text := os.Getenv(name)
	if text == "" {
		return fallback
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		t.Fatalf("%s is %q; use a whole number from 1", name, text)
	}
	return n
}

// stateDir prefers a folder in memory, where a commit costs no flush.
func stateDir(t *testing.T) string {
	dir, err := os.MkdirTemp("/dev/shm", "tapwheel-simulation-")
	if err != nil {
		return t.TempDir()
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
