package timers

import (
	"time"

	"github.com/tapwheel/tapwheel/wheel"
)

// A timerSet is a Go contender, with its timers by number. Each method counts
// the steps that took effect. As in Netty.java, its loop calls the contender directly.
type timerSet interface {
	add(batch) int64
	reset(batch) int64
	cancel(batch) int64
	resetAt(batch, time.Time) int64
	drive() // fires every timer, for a contender that does not by itself
}

// newTimerSet sets aside the handles, which no contender is charged for, and
// returns what builds the contender itself.
func newTimerSet(name contender, size int64, callback func()) func() (timerSet, error) {
	config := wheel.Config{Tick: time.Millisecond, Slots: slots}
	if name == afterFunc {
		timers := make([]*time.Timer, size)
		return func() (timerSet, error) { return &afterFuncSet{timers, callback}, nil }
	}
	handles := make([]wheel.Handle, size)
	if name == handDriven {
		return func() (timerSet, error) {
			w, err := wheel.New[func()](config)
			return &wheelSet{w, handles, callback, time.Now()}, err
		}
	}
	return func() (timerSet, error) {
		s, err := wheel.NewScheduler(wheel.Options{Config: config})
		return &schedulerSet{s, handles, callback}, err
	}
}

func count(done bool) int64 {
	if done {
		return 1
	}
	return 0
}

type afterFuncSet struct {
	timers   []*time.Timer
	callback func()
}

func (c *afterFuncSet) add(b batch) (done int64) {
	for s := range b.steps() {
		c.timers[s.Timer] = time.AfterFunc(s.Delay, c.callback)
		done++
	}
	return done
}

func (c *afterFuncSet) reset(b batch) (done int64) {
	for s := range b.steps() {
		done += count(c.timers[s.Timer].Reset(s.Delay))
	}
	return done
}

func (c *afterFuncSet) cancel(b batch) (done int64) {
	for s := range b.steps() {
		done += count(c.timers[s.Timer].Stop())
	}
	return done
}

func (c *afterFuncSet) resetAt(b batch, at time.Time) (done int64) {
	for s := range b.steps() {
		done += count(c.timers[s.Timer].Reset(time.Until(at)))
	}
	return done
}

func (*afterFuncSet) drive() {}

type schedulerSet struct {
	scheduler *wheel.Scheduler
	handles   []wheel.Handle
	callback  func()
}

func (c *schedulerSet) add(b batch) (done int64) {
	for s := range b.steps() {
		h, err := c.scheduler.After(s.Delay, c.callback)
		c.handles[s.Timer] = h
		done += count(err == nil)
	}
	return done
}

func (c *schedulerSet) reset(b batch) (done int64) {
	for s := range b.steps() {
		done += count(c.scheduler.Reset(c.handles[s.Timer], s.Delay))
	}
	return done
}

func (c *schedulerSet) cancel(b batch) (done int64) {
	for s := range b.steps() {
		done += count(c.scheduler.Cancel(c.handles[s.Timer]))
	}
	return done
}

func (c *schedulerSet) resetAt(b batch, at time.Time) (done int64) {
	for s := range b.steps() {
		done += count(c.scheduler.ResetAt(c.handles[s.Timer], at))
	}
	return done
}

func (*schedulerSet) drive() {}

// wheelSet takes no lock and reads no clock: its delays count from its start.
type wheelSet struct {
	wheel    *wheel.Wheel[func()]
	handles  []wheel.Handle
	callback func()
	start    time.Time
}

func (c *wheelSet) add(b batch) (done int64) {
	for s := range b.steps() {
		h, err := c.wheel.Add(s.Delay, c.callback)
		c.handles[s.Timer] = h
		done += count(err == nil)
	}
	return done
}

func (c *wheelSet) reset(b batch) (done int64) {
	for s := range b.steps() {
		done += count(c.wheel.Reset(c.handles[s.Timer], s.Delay))
	}
	return done
}

func (c *wheelSet) cancel(b batch) (done int64) {
	for s := range b.steps() {
		done += count(c.wheel.Cancel(c.handles[s.Timer]))
	}
	return done
}

func (c *wheelSet) resetAt(b batch, at time.Time) (done int64) {
	for s := range b.steps() {
		done += count(c.wheel.Reset(c.handles[s.Timer], at.Sub(c.start)))
	}
	return done
}

func (c *wheelSet) drive() {
	for next, ok := c.wheel.Next(); ok; next, ok = c.wheel.Next() {
		time.Sleep(next - time.Since(c.start))
		now := time.Since(c.start)
		for f, ok := c.wheel.Pop(now); ok; f, ok = c.wheel.Pop(now) {
			f()
		}
	}
}
