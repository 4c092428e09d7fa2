package daemon

import (
	"slices"
	"sync"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
)

// A topic floods once it has carried floodAllowance messages within floodWindow.
const (
	floodWindow    = 100 * time.Millisecond
	floodAllowance = 32
)

// floodGate thins out a flooding topic, since a broker drops anyone's messages
// for a subscriber that falls behind. It passes on the topic's first fault in
// each window and its last message, and changes no order. Each sender on a
// shared topic counts as a topic of its own.
type floodGate struct {
	pass     func(gateway.Message)
	profiles func() devices.Profiles

	mu        sync.Mutex
	windowEnd time.Time
	topics    map[string]*topicFlow // in this window
	held      []heldMessage         // the last of each flooding topic, oldest first
	timed     bool                  // a release is due
}

type topicFlow struct {
	count   int
	isFault func([]byte) bool // set once it floods
	faulted bool

	senderOf func([]byte) string // set once it floods, if it is shared
	senders  map[string]*topicFlow
}

type heldMessage struct {
	gateway.Message
	sender string
}

func (f *floodGate) receive(m gateway.Message) {
	f.mu.Lock()
	defer f.mu.Unlock()
	flow, sender := f.flowOf(m)
	if !f.floods(flow, m) {
		f.passHeld()
		f.pass(m)
		return
	}
	f.held = append(slices.DeleteFunc(f.held, func(held heldMessage) bool { return held.Topic == m.Topic && held.sender == sender }), heldMessage{m, sender})
	if !f.timed {
		f.timed = true
		time.AfterFunc(floodWindow, f.release)
	}
}

// flowOf reads no payload until a shared topic has used up its allowance.
func (f *floodGate) flowOf(m gateway.Message) (flow *topicFlow, sender string) {
	if now := time.Now(); !now.Before(f.windowEnd) {
		f.windowEnd, f.topics = now.Add(floodWindow), map[string]*topicFlow{}
	}
	flow = flowIn(f.topics, m.Topic)
	if flow.count == floodAllowance && flow.senderOf == nil {
		flow.senderOf, flow.senders = f.profiles().SenderTest(m.Topic), map[string]*topicFlow{}
	}
	if flow.senderOf == nil {
		return flow, ""
	}
	sender = flow.senderOf(m.Payload)
	return flowIn(flow.senders, sender), sender
}

func flowIn(flows map[string]*topicFlow, key string) *topicFlow {
	if flows[key] == nil {
		flows[key] = new(topicFlow)
	}
	return flows[key]
}

// floods counts m, and says whether a later message may take its place.
func (f *floodGate) floods(flow *topicFlow, m gateway.Message) bool {
	flow.count++
	if flow.count <= floodAllowance {
		return false
	}
	if flow.faulted {
		return true
	}
	if flow.isFault == nil {
		flow.isFault = f.profiles().FaultTest(m.Topic)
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
		f.pass(m.Message)
	}
	f.held = nil
}
