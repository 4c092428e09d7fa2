package daemon

import (
	"slices"
	"sync"
	"time"

	"github.com/tapwheel/tapwheel/gateway"
)

// A topic floods once it has carried floodAllowance messages within floodWindow.
const (
	floodWindow    = 100 * time.Millisecond
	floodAllowance = 32
)

// floodGate thins out a flooding topic, since a broker drops anyone's messages
// for a subscriber that falls behind. It passes on the topic's first fault in
// each window and its last message, and changes no order.
type floodGate struct {
	pass      func(gateway.Message)
	faultTest func(topic string) func(payload []byte) bool

	mu        sync.Mutex
	windowEnd time.Time
	topics    map[string]*topicFlow // in this window
	held      []gateway.Message     // the last of each flooding topic, oldest first
	timed     bool                  // a release is due
}

type topicFlow struct {
	count   int
	isFault func([]byte) bool // set once it floods
	faulted bool
}

func (f *floodGate) receive(m gateway.Message) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.floods(m) {
		f.passHeld()
		f.pass(m)
		return
	}
	f.held = append(slices.DeleteFunc(f.held, func(held gateway.Message) bool { return held.Topic == m.Topic }), m)
	if !f.timed {
		f.timed = true
		time.AfterFunc(floodWindow, f.release)
	}
}

// floods counts m, and says whether a later message may take its place.
func (f *floodGate) floods(m gateway.Message) bool {
	if now := time.Now(); !now.Before(f.windowEnd) {
		f.windowEnd, f.topics = now.Add(floodWindow), map[string]*topicFlow{}
	}
	flow := f.topics[m.Topic]
	if flow == nil {
		flow = new(topicFlow)
		f.topics[m.Topic] = flow
	}
	flow.count++
	if flow.count <= floodAllowance {
		return false
	}
	if flow.faulted {
		return true
	}
	if flow.isFault == nil {
		flow.isFault = f.faultTest(m.Topic)
	}
	flow.faulted = flow.isFault(m.Payload)
	return !flow.faulted
}

// release passes on what is held.
func (f *floodGate) release() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.timed = false
	f.passHeld()
}

func (f *floodGate) passHeld() {
	for _, m := range f.held {
		f.pass(m)
	}
	f.held = nil
}
