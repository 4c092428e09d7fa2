// Package timers compares tapwheel's wheel with time.AfterFunc and Netty's
// HashedWheelTimer.
//
// Each contender runs in a process of its own and is sent the same script: a
// million timers with delays from 1 to 25 hours. In a round, every timer is
// reset; then a tenth at a time are cancelled and added again. One round warms
// up and three are measured. Last, all are reset to one instant and fire. The
// headline visits the timers in a new random order on every pass.
//
// Times are the CPU time of the whole process, so they include garbage
// collection and Netty's worker, whose queues are drained after each batch.
// They also include fetching the handle from an array, which is not counted in
// a timer's size. Both wheels have 65,536 slots and a 1 ms tick, which suits
// Netty better than 10 or 100 ms. Java has a fixed 1 GiB heap and ParallelGC.
package timers

import (
	"fmt"
	"os"
	"slices"

	"github.com/tapwheel/tapwheel/bench/result"
)

// Run reports the medians of runs in which the contenders take turns.
func Run(runs int) ([]result.Row, error) {
	return compare(1_000_000, runs)
}

func compare(timers, runs int) ([]result.Row, error) {
	if runs < 1 {
		return nil, fmt.Errorf("runs is %d; use 1 or more", runs)
	}
	classes, err := os.MkdirTemp("", "tapwheel-timers-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(classes)
	if err := compileNetty(classes); err != nil {
		return nil, err
	}
	random, err := takeTurns(classes, newScript(timers, true), runs)
	if err != nil {
		return nil, err
	}
	inOrder, err := takeTurns(classes, newScript(timers, false), runs)
	if err != nil {
		return nil, err
	}
	return report(random, inOrder), nil
}

// samples holds each contender's figures, run by run.
type samples map[contender][]figures

func takeTurns(classes string, s script, runs int) (samples, error) {
	all := samples{}
	for range runs {
		for _, name := range []contender{netty, scheduler, afterFunc, handDriven} {
			f, err := measure(name, classes, s)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			all[name] = append(all[name], f)
		}
	}
	return all, nil
}

func (s samples) median(name contender, which figure) float64 {
	var values []float64
	for _, f := range s[name] {
		values = append(values, f[which])
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
