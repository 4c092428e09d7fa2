package timers

import (
	"encoding/binary"
	"iter"
	"math/rand/v2"
	"time"
)

// slots sizes tapwheel's wheel and Netty's alike.
const slots = 1 << 16

// An op is something that a contender's process is asked to do. Netty.java
// knows them by these numbers.
type op int64

const (
	opAdd       op = iota // add the timers of steps From to To; answer how many were added
	opCancel              // cancel them; answer how many were pending
	opReset               // reset them; answer how many were pending
	opGather              // reset them all to the Unix time At; answer how many were pending
	opAwait               // wait until every timer has fired; answer how many did
	opHeap                // collect garbage; answer the bytes in use
	opAllocated           // answer the bytes ever allocated
)

// A command goes to a process as four big-endian integers, and one comes back.
type command struct {
	Op       op
	From, To int64
	At       int64
}

// A step names a timer and, unless it is to be cancelled, its delay.
type step struct {
	Timer int64
	Delay time.Duration
}

// stepSize is the length of a step as sent: two big-endian integers.
const stepSize = 16

func (s step) appendTo(b []byte) []byte {
	b = binary.BigEndian.AppendUint64(b, uint64(s.Timer))
	return binary.BigEndian.AppendUint64(b, uint64(s.Delay))
}

// A batch is some steps, as sent.
type batch []byte

func (b batch) steps() iter.Seq[step] {
	return func(yield func(step) bool) {
		for len(b) >= stepSize && yield(step{int64(binary.BigEndian.Uint64(b)), time.Duration(binary.BigEndian.Uint64(b[8:]))}) {
			b = b[stepSize:]
		}
	}
}

// A pass is the steps that visit every timer once.
type pass struct{ from, to int64 }

// The passes of a script, in order.
const (
	fillPass   = 0
	rounds     = 4 // each has a pass of resets and one of replacements; the first warms up
	gatherPass = 1 + 2*rounds
)

// A script is the work, which every contender is sent before it starts.
type script struct {
	timers int64
	steps  []byte
}

// newScript draws delays evenly from 1 to 25 hours. The fill visits the timers
// in order; if shuffled, each later pass has a random order of its own.
func newScript(timers int, shuffled bool) script {
	random := rand.New(rand.NewPCG(1, 2))
	s := script{int64(timers), make([]byte, 0, (gatherPass+1)*timers*stepSize)}
	steps := make([]step, timers)
	for number := range gatherPass + 1 {
		for i := range steps {
			steps[i] = step{int64(i), time.Hour + time.Duration(random.Int64N(int64(24*time.Hour)))}
		}
		if shuffled && number != fillPass {
			random.Shuffle(timers, func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
		}
		for _, step := range steps {
			s.steps = step.appendTo(s.steps)
		}
	}
	return s
}

func (s script) pass(number int) pass {
	return pass{int64(number) * s.timers, int64(number+1) * s.timers}
}
