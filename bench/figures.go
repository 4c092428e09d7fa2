package main

import (
	"errors"
	"fmt"
	"log"
	"math"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/bench/result"
)

// quantity names something that a run measures.
type quantity string

// figures is what a contender's runs measured.
type figures map[quantity][]float64

func (f figures) add(name quantity, values ...float64) { f[name] = append(f[name], values...) }

// quantile is by nearest rank. It is NaN for a contender that failed.
func (f figures) quantile(name quantity, q float64) float64 {
	sorted := slices.Sorted(slices.Values(f[name]))
	if len(sorted) == 0 {
		return math.NaN()
	}
	return sorted[max(0, int(math.Ceil(q*float64(len(sorted))))-1)]
}

func (f figures) median(name quantity) float64 { return f.quantile(name, 0.5) }

// contender does one run, and adds what it measured.
type contender struct {
	name string
	run  func(figures) error
}

// inTurn interleaves the contenders' runs. One that fails in any run gets no figures at all.
func (b *bench) inTurn(work string, contenders ...contender) []figures {
	all := make([]figures, len(contenders))
	for i := range all {
		all[i] = figures{}
	}
	for run := range b.runs {
		for i, c := range contenders {
			if all[i] == nil {
				continue
			}
			log.Printf("%s: %s, run %d", work, c.name, run+1)
			if err := c.run(all[i]); err != nil {
				log.Printf("%s: %s FAILED: %v", work, c.name, err)
				all[i] = nil
			}
		}
	}
	return all
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

func atMost(row result.Row, limit float64) result.Row {
	row.Target, row.Met = fmt.Sprintf("at most %g", limit), row.Ours <= limit
	return row
}

func atLeast(row result.Row, limit float64) result.Row {
	row.Target, row.Met = fmt.Sprintf("at least %g", limit), row.Ours >= limit
	return row
}

func within(row result.Row, ratio float64) result.Row {
	row.Target, row.Met = fmt.Sprintf("at most %gx", ratio), row.Ours <= ratio*row.Theirs
	return row
}

var errNotReady = errors.New("not ready before the due instant")

// onTime gives a run a whole second for its work to fall due, as soon as it can
// be ready. The run calls ready once it is; if that is too late, it starts again.
func (b *bench) onTime(key string, guess time.Duration, run func(due time.Time, ready func() error) error) (err error) {
	const margin = 300 * time.Millisecond
	if b.leads[key] == 0 {
		b.leads[key] = guess
	}
	for range 4 {
		began := time.Now()
		due := began.Add(b.leads[key] + margin + time.Second).Truncate(time.Second)
		err = run(due, func() error {
			b.leads[key] = time.Since(began) * 13 / 10
			if time.Until(due) < margin {
				return errNotReady
			}
			return nil
		})
		if !errors.Is(err, errNotReady) {
			break
		}
		log.Printf("%s: %v; starting again", key, err)
	}
	return err
}

// patience is long because it only ever delays a run that fails.
const patience = 3 * time.Minute

// await polls until a condition holds or fails.
func await(what string, every time.Duration, holds func() (bool, error)) error {
	for end := time.Now().Add(patience); time.Now().Before(end); time.Sleep(every) {
		if done, err := holds(); done || err != nil {
			return err
		}
	}
	return fmt.Errorf("waited %v for %s", patience, what)
}
