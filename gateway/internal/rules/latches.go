package rules

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
)

// A lock and a fault keep a device off until a person ends them.

var lockRule = rule{
	decide: func(f Facts, _ time.Time) Decision { return offIf(f.Lock != nil, devices.ReasonLock) },
	explain: func(f Facts, _ time.Time, o *api.Opinion) {
		o.Since, o.Note, o.Source, o.By = f.Lock.Since, f.Lock.Note, f.Lock.Source, f.Lock.By
	},
}

var faultRule = rule{
	decide:  func(f Facts, _ time.Time) Decision { return offIf(f.Fault != nil, devices.ReasonFault) },
	explain: func(f Facts, _ time.Time, o *api.Opinion) { o.Since, o.Note = f.Fault.Since, f.Fault.Cause },
}

func offIf(applies bool, reason devices.Reason) Decision {
	if applies {
		return Decision{State: devices.Off, Reason: reason}
	}
	return Decision{}
}

// Latched says that a lock or a fault keeps the device off.
func (f Facts) Latched() bool { return f.Lock != nil || f.Fault != nil }

// A measure that keeps a device off is guarded unless it came through a queue
// itself. A request from a queue may be older than it, and so must not end it unseen.

// LatchGuarded says that an unlock would end something guarded.
func (f Facts) LatchGuarded() bool {
	return f.Fault != nil || (f.Lock != nil && !f.Lock.Source.Queued())
}

// Guarded says that the device has anything guarded.
func (f Facts) Guarded() bool {
	for _, o := range f.Overrides.All() {
		if guarded(o) {
			return true
		}
	}
	return f.LatchGuarded() || f.Hold.Is(devices.Off)
}

func guarded(o store.Override) bool { return o.State == devices.Off && !o.Source.Queued() }
