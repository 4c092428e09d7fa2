package devices

import (
	"encoding/json"
	"fmt"
	"slices"
)

// State is the position of a switch. None stands for "no wish" in a wanted
// state and for "unknown" in a reported one; in JSON it is null.
type State uint8

// The states.
const (
	None State = iota
	Off
	On
)

// StateOf returns On or Off.
func StateOf(on bool) State {
	if on {
		return On
	}
	return Off
}

func (s State) String() string { return [...]string{"none", "off", "on"}[s] }

// MarshalJSON writes "on", "off" or null.
func (s State) MarshalJSON() ([]byte, error) {
	return []byte([...]string{`null`, `"off"`, `"on"`}[s]), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (s *State) UnmarshalJSON(data []byte) error {
	var text string
	if err := json.Unmarshal(data, &text); err != nil {
		return err
	}
	switch text {
	case "":
		*s = None
	case "off":
		*s = Off
	case "on":
		*s = On
	default:
		return fmt.Errorf("%q is not a state", text)
	}
	return nil
}

// Presence is whether a device is connected to its broker, as far as it says.
type Presence uint8

// The presences.
const (
	Unannounced Presence = iota
	Offline
	Online
)

func (p Presence) String() string { return [...]string{"unannounced", "offline", "online"}[p] }

// Reason names the rule that decided a wanted state.
type Reason string

// The reasons, strongest first.
const (
	ReasonLock     Reason = "lock"
	ReasonFault    Reason = "fault"
	ReasonButton   Reason = "button"
	ReasonOverride Reason = "override"
	ReasonClock    Reason = "clock"
	ReasonWarmup   Reason = "warmup"
	ReasonSchedule Reason = "schedule"
	ReasonRelease  Reason = "release"
	ReasonNone     Reason = "none"
	// ReasonBudget keeps off a device that any of those wants on, while its circuit has no room.
	ReasonBudget Reason = "budget"
)

// reasons has each of those, after the empty one.
var reasons = []Reason{
	"", ReasonSchedule, ReasonWarmup, ReasonBudget, ReasonOverride, ReasonButton,
	ReasonLock, ReasonFault, ReasonClock, ReasonRelease, ReasonNone,
}

// ReasonCode is a reason in one byte, for memory only. Zero is the empty reason.
type ReasonCode uint8

// Code packs a reason.
func (r Reason) Code() ReasonCode { return ReasonCode(slices.Index(reasons, r)) }

// Reason unpacks it.
func (c ReasonCode) Reason() Reason { return reasons[c] }
