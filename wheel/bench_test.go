package wheel_test

import (
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/wheel"
)

const million = 1_000_000

var benchConfig = wheel.Config{Slots: 1 << 16}

func nothing() {}

// workload returns a million delays spread over a day, and an order in which to
// visit their timers that defeats the cache.
func workload() (delays []time.Duration, order []int) {
	r := rand.New(rand.NewPCG(1, 2))
	for range million {
		delays = append(delays, time.Hour+time.Duration(r.Int64N(int64(day))))
	}
	return delays, r.Perm(million)
}

// phases times the parts of a benchmark's loop, each over a million timers.
type phases map[string]time.Duration

func (p phases) run(name string, op func(i int)) {
	start := time.Now()
	for i := range million {
		op(i)
	}
	p[name] += time.Since(start)
}

func (p phases) report(b *testing.B) {
	for name, total := range p {
		b.ReportMetric(float64(total)/float64(b.N)/million, "ns/"+name)
	}
}

// benchChurn fills to a million pending, resets them all and cancels them all.
func benchChurn[H any](b *testing.B, add func(time.Duration) H, reset func(H, time.Duration) bool, cancel func(H) bool) {
	delays, order := workload()
	handles := make([]H, million)
	cycle := func(p phases) {
		p.run("add", func(i int) { handles[i] = add(delays[i]) })
		p.run("reset", func(i int) { reset(handles[order[i]], delays[i]) })
		p.run("cancel", func(i int) { cancel(handles[order[million-1-i]]) })
	}
	before := heapInUse()
	for i := range handles {
		handles[i] = add(delays[i])
	}
	size := heapInUse() - before
	for _, h := range handles {
		cancel(h)
	}
	p := phases{}
	b.ReportAllocs()
	for b.Loop() {
		cycle(p)
	}
	p.report(b)
	b.ReportMetric(size/million, "B/timer")
}

func heapInUse() float64 {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}

func BenchmarkAddResetCancel(b *testing.B) {
	b.Run("Wheel", func(b *testing.B) {
		w := newWheel[func()](b, benchConfig)
		benchChurn(b, func(d time.Duration) wheel.Handle { return must(w.Add(d, nothing)) }, w.Reset, w.Cancel)
	})
	b.Run("Scheduler.After", func(b *testing.B) {
		s := newScheduler(b, wheel.Options{Config: benchConfig})
		benchChurn(b, func(d time.Duration) wheel.Handle { return must(s.After(d, nothing)) }, s.Reset, s.Cancel)
	})
	b.Run("Scheduler.At", func(b *testing.B) {
		s, now := newScheduler(b, wheel.Options{Config: benchConfig}), time.Now()
		benchChurn(b,
			func(d time.Duration) wheel.Handle { return must(s.At(now.Add(d), nothing)) },
			func(h wheel.Handle, d time.Duration) bool { return s.ResetAt(h, now.Add(d)) },
			s.Cancel)
	})
	b.Run("time.AfterFunc", func(b *testing.B) {
		benchChurn(b, func(d time.Duration) *time.Timer { return time.AfterFunc(d, nothing) }, (*time.Timer).Reset, (*time.Timer).Stop)
	})
}

func BenchmarkWheelExpire(b *testing.B) {
	delays, order := workload()
	w, p := newWheel[func()](b, benchConfig), phases{}
	handles := make([]wheel.Handle, million)
	fill := func(at func(i int) time.Duration) {
		for i := range handles {
			handles[i] = must(w.Add(at(i), nothing))
		}
	}
	pop := func(int) {
		f, _ := w.Pop(2 * day)
		f()
	}
	for b.Loop() {
		fill(func(int) time.Duration { return day })
		p.run("one-tick", pop)

		fill(func(int) time.Duration { return day })
		for _, i := range order {
			w.Reset(handles[i], day)
		}
		p.run("one-tick-shuffled", pop)

		fill(func(i int) time.Duration { return delays[i] })
		p.run("over-a-day", pop)
	}
	p.report(b)
}

func BenchmarkSchedulerExpire(b *testing.B) {
	s := newScheduler(b, wheel.Options{Config: benchConfig})
	gate := make(chan struct{})
	for b.Loop() {
		b.StopTimer()
		due := time.Now()
		must(s.At(due, func() { <-gate })) // holds the worker while the wheel fills
		for range million - 1 {
			must(s.At(due.Add(ms), nothing))
		}
		must(s.At(due.Add(ms), func() { gate <- struct{}{} }))
		b.StartTimer()
		gate <- struct{}{}
		<-gate
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/million, "ns/timer")
}
