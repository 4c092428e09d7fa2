package timers

import (
	"cmp"
	"context"
	"errors"
	"time"
)

// A figure is one thing measured.
type figure int

const (
	addCost figure = iota // CPU ns an operation, as are the next three
	cancelCost
	resetCost
	totalCost
	timerSize  // bytes a pending timer
	allocation // bytes allocated for one add, one cancel and one reset
	expiryCost // CPU ms for all the timers
	figureCount
)

type figures [figureCount]float64

// batches is the number of parts in which a pass cancels timers and adds them
// again, so that no fewer than nine tenths are ever pending.
const batches = 10

// errCameDue spoils only the cost of expiry.
var errCameDue = errors.New("the timers came due before the measurement began; try a quieter machine")

// measure runs the script in a new process. It gives errCameDue only if all else went well.
func measure(name contender, classes string, s script) (figures, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	p, err := start(ctx, name, classes, s)
	if err != nil {
		return figures{}, err
	}
	var f figures
	fill := s.pass(fillPass)
	p.do(command{Op: opAdd, From: fill.from, To: fill.to})
	began := time.Now()
	p.churn(s, 0, map[op]time.Duration{})
	roundTime := time.Since(began)
	f[timerSize] = float64(p.ask(command{Op: opHeap})) / float64(s.timers)

	spent := map[op]time.Duration{}
	allocated := p.ask(command{Op: opAllocated})
	for round := 1; round < rounds; round++ {
		p.churn(s, round, spent)
	}
	each := float64((rounds - 1) * s.timers)
	f[allocation] = float64(p.ask(command{Op: opAllocated})-allocated) / each
	f[addCost] = float64(spent[opAdd]) / each
	f[cancelCost] = float64(spent[opCancel]) / each
	f[resetCost] = float64(spent[opReset]) / each
	f[totalCost] = f[addCost] + f[cancelCost] + f[resetCost]

	const margin = 500 * time.Millisecond
	expiry, late := p.expire(s, 2*roundTime+margin)
	f[expiryCost] = expiry.Seconds() * 1000
	return f, cmp.Or(p.close(), late)
}

// churn resets every timer, then cancels each and adds it again. It leaves no
// gap in the account, so work put off to another thread is charged too.
func (p *process) churn(s script, round int, spent map[op]time.Duration) {
	before := p.cpu()
	charge := func(o op, from, to int64) {
		p.do(command{Op: o, From: from, To: to})
		after := p.cpu()
		spent[o] += after - before
		before = after
	}
	resets, replacements := s.pass(1+2*round), s.pass(2+2*round)
	charge(opReset, resets.from, resets.to)
	for part := range int64(batches) {
		from, to := replacements.from+s.timers*part/batches, replacements.from+s.timers*(part+1)/batches
		charge(opCancel, from, to)
		charge(opAdd, from, to)
	}
}

// expire moves every timer to one instant, lead from now, and returns the CPU
// time from just before it to the last callback.
func (p *process) expire(s script, lead time.Duration) (spent time.Duration, late error) {
	at, all := time.Now().Add(lead), s.pass(gatherPass)
	p.do(command{Op: opGather, From: all.from, To: all.to, At: at.UnixNano()})
	time.Sleep(time.Until(at) - 200*time.Millisecond)
	before := p.cpu()
	if time.Now().After(at) {
		late = errCameDue
	}
	p.do(command{Op: opAwait, From: all.from, To: all.to})
	return p.cpu() - before, late
}
