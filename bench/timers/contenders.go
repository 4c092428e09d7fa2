package timers

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/tapwheel/tapwheel/wheel"
)

// contenderVariable turns the program that imports this package into the Go
// contender that it names.
const contenderVariable = "TAPWHEEL_BENCH_TIMERS"

func init() {
	name := contender(os.Getenv(contenderVariable))
	if name == "" {
		return
	}
	// During init this goroutine is tied to its thread, which slows its wake-ups.
	failure := make(chan error)
	go func() { failure <- serve(name) }()
	if err := <-failure; !errors.Is(err, io.EOF) {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// timerSet is a Go contender, with its timers by number.
type timerSet struct {
	add, reset, cancel func(step) bool
	resetAt            func(timer int64, at time.Time) bool
	drive              func() // fires every timer, for a contender that does not by itself
}

// newTimerSet sets aside the handles, which no contender is charged for, and
// returns what builds the contender itself.
func newTimerSet(name contender, count int64, callback func()) func() (timerSet, error) {
	config := wheel.Config{Tick: time.Millisecond, Slots: slots}
	if name == afterFunc {
		timers := make([]*time.Timer, count)
		return func() (timerSet, error) { return afterFuncSet(timers, callback), nil }
	}
	handles := make([]wheel.Handle, count)
	if name == handDriven {
		return func() (timerSet, error) {
			w, err := wheel.New[func()](config)
			return wheelSet(w, handles, callback), err
		}
	}
	return func() (timerSet, error) {
		s, err := wheel.NewScheduler(wheel.Options{Config: config})
		return schedulerSet(s, handles, callback), err
	}
}

func afterFuncSet(timers []*time.Timer, callback func()) timerSet {
	return timerSet{
		add:     func(s step) bool { timers[s.Timer] = time.AfterFunc(s.Delay, callback); return true },
		reset:   func(s step) bool { return timers[s.Timer].Reset(s.Delay) },
		cancel:  func(s step) bool { return timers[s.Timer].Stop() },
		resetAt: func(timer int64, at time.Time) bool { return timers[timer].Reset(time.Until(at)) },
		drive:   func() {},
	}
}

func schedulerSet(w *wheel.Scheduler, handles []wheel.Handle, callback func()) timerSet {
	return timerSet{
		add: func(s step) bool {
			h, err := w.After(s.Delay, callback)
			handles[s.Timer] = h
			return err == nil
		},
		reset:   func(s step) bool { return w.Reset(handles[s.Timer], s.Delay) },
		cancel:  func(s step) bool { return w.Cancel(handles[s.Timer]) },
		resetAt: func(timer int64, at time.Time) bool { return w.ResetAt(handles[timer], at) },
		drive:   func() {},
	}
}

// wheelSet takes no lock and reads no clock: its delays count from its start.
func wheelSet(w *wheel.Wheel[func()], handles []wheel.Handle, callback func()) timerSet {
	start := time.Now()
	return timerSet{
		add: func(s step) bool {
			h, err := w.Add(s.Delay, callback)
			handles[s.Timer] = h
			return err == nil
		},
		reset:   func(s step) bool { return w.Reset(handles[s.Timer], s.Delay) },
		cancel:  func(s step) bool { return w.Cancel(handles[s.Timer]) },
		resetAt: func(timer int64, at time.Time) bool { return w.Reset(handles[timer], at.Sub(start)) },
		drive: func() {
			for next, ok := w.Next(); ok; next, ok = w.Next() {
				time.Sleep(next - time.Since(start))
				now := time.Since(start)
				for f, ok := w.Pop(now); ok; f, ok = w.Pop(now) {
					f()
				}
			}
		},
	}
}

// serve reads a script and then obeys commands until its input ends.
func serve(name contender) error {
	var size struct{ Timers, Steps int64 }
	if err := binary.Read(os.Stdin, binary.BigEndian, &size); err != nil {
		return err
	}
	steps := make([]byte, size.Steps*stepSize)
	if _, err := io.ReadFull(os.Stdin, steps); err != nil {
		return err
	}
	var fired atomic.Int64
	allFired := make(chan struct{}, 1)
	build := newTimerSet(name, size.Timers, func() {
		if fired.Add(1) == size.Timers {
			allFired <- struct{}{}
		}
	})
	empty := heapInUse()
	set, err := build()
	if err != nil {
		return err
	}
	var message [32]byte // reused, so that only the contender allocates
	var memory runtime.MemStats
	for {
		if _, err := io.ReadFull(os.Stdin, message[:]); err != nil {
			return err
		}
		field := func(i int) int64 { return int64(binary.BigEndian.Uint64(message[8*i:])) }
		c := command{op(field(0)), field(1), field(2), field(3)}
		var answer int64
		switch batch := steps[c.From*stepSize : c.To*stepSize]; c.Op {
		case opAdd:
			answer = count(batch, set.add)
		case opCancel:
			answer = count(batch, set.cancel)
		case opReset:
			answer = count(batch, set.reset)
		case opGather:
			now := time.Now()
			at := now.Add(time.Unix(0, c.At).Sub(now))
			answer = count(batch, func(s step) bool { return set.resetAt(s.Timer, at) })
		case opAwait:
			set.drive()
			<-allFired
			answer = fired.Swap(0)
		case opHeap:
			answer = heapInUse() - empty
		case opAllocated:
			runtime.ReadMemStats(&memory)
			answer = int64(memory.TotalAlloc)
		}
		if _, err := os.Stdout.Write(binary.BigEndian.AppendUint64(message[:0], uint64(answer))); err != nil {
			return err
		}
	}
}

func count(steps []byte, do func(step) bool) (done int64) {
	for ; len(steps) > 0; steps = steps[stepSize:] {
		if do(decodeStep(steps)) {
			done++
		}
	}
	return done
}

func heapInUse() int64 {
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return int64(memory.HeapAlloc)
}
