package api

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
)

// Effect is what a change of hours would do to one device at once.
type Effect struct {
	Device devices.ID
	Name   string
	// Before and After are the wanted states.
	Before, After devices.State
	// WaitsUntil is the first edge, if the device would be left alone until then.
	WaitsUntil time.Time
}
