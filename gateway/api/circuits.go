package api

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
)

// Circuit is a circuit's load, and the plan for its next openings.
type Circuit struct {
	Name devices.CircuitName `json:"name"`
	// MaxWatts is null for a circuit with no limit.
	MaxWatts *int `json:"max_watts"`
	// Watts is what its devices count for. With no limit, it leaves out those that have no meter.
	Watts   int          `json:"watts"`
	Devices int          `json:"devices"`
	Heating []devices.ID `json:"heating"`
	Waiting []devices.ID `json:"waiting"`
	// Plan is in order of start. It covers a day from the first opening.
	Plan     []Warmup  `json:"plan"`
	Warnings []Warning `json:"warnings,omitempty"`
}

// Warmup is one device's planned heating for one opening.
type Warmup struct {
	Device  devices.ID `json:"device"`
	Name    string     `json:"name,omitempty"`
	Opening time.Time  `json:"opening"`
	// Start and Hot are absent for a device that can never fit its circuit.
	Start time.Time `json:"start,omitzero"`
	Hot   time.Time `json:"hot,omitzero"`
	Watts int       `json:"watts"`
	// Late says that it should be hot by Opening and will not be, or that it cannot start at all.
	Late bool `json:"late"`
}

// WarmupSource says how a warm-up is known.
type WarmupSource string

// The sources.
const (
	WarmupSet     WarmupSource = "set"
	WarmupLearnt  WarmupSource = "learnt"
	WarmupDefault WarmupSource = "default"
)

// WarmupBasis is what the length of a warm-up rests on.
type WarmupBasis struct {
	Source WarmupSource `json:"source"`
	// Seconds is the device's warmup, the default, or how long it took at At, after a like time off.
	Seconds int       `json:"seconds"`
	At      time.Time `json:"at,omitzero"`
}

// Wait is what a device that is kept off by its circuit's limit waits for.
type Wait struct {
	Circuit  devices.CircuitName `json:"circuit"`
	MaxWatts int                 `json:"max_watts"`
	// Watts is what it needs, and Used what the others count for.
	Watts int `json:"watts"`
	Used  int `json:"used"`
	// Heating has the first few of the devices that hold the room, and Ahead counts those before it in line.
	Heating []devices.ID `json:"heating"`
	Ahead   int          `json:"ahead"`
	// Paused says that it was switched off to make room.
	Paused bool `json:"paused"`
}
