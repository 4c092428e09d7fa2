// Package clock is the gateway's sense of time: the system's clock and timer, a
// timeline that leaves out its steps, and whether it can be trusted.
package clock

import "time"

// Now is a reading of the clocks.
type Now struct {
	// Wall is the system clock, which may be set.
	Wall time.Time
	// Elapsed counts from any fixed moment, through suspends, and is never set.
	Elapsed time.Duration
	// Asleep is the part of Elapsed for which the machine was suspended.
	Asleep time.Duration
}

// Machine is what is known at a start about the worth of the system clock.
type Machine struct {
	// BootID changes with each boot.
	BootID string
	// HasRTC says that a real-time clock keeps the time while the power is off.
	HasRTC bool
	// Synchronised says the kernel vouches for the clock.
	Synchronised bool
}

// Clock gives a gateway its time.
type Clock interface {
	Now() Now
	Machine() Machine
	// Synchronised is asked every second while the clock is not trusted.
	Synchronised() bool
	NewTimer(ring func()) Timer
}

// Timer rings once after each Reset, as one from [time.AfterFunc] does. It may also ring needlessly.
type Timer interface {
	Reset(time.Duration) bool
	Stop() bool
}
