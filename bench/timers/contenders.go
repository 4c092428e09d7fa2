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
		switch b := batch(steps[c.From*stepSize : c.To*stepSize]); c.Op {
		case opAdd:
			answer = set.add(b)
		case opCancel:
			answer = set.cancel(b)
		case opReset:
			answer = set.reset(b)
		case opGather:
			now := time.Now()
			at := now.Add(time.Unix(0, c.At).Sub(now))
			answer = set.resetAt(b, at)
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

func heapInUse() int64 {
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return int64(memory.HeapAlloc)
}
