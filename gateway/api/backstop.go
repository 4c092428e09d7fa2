package api

import "github.com/tapwheel/tapwheel/words"

// Unprotected is why a device would stay on if the gateway died.
type Unprotected string

// The reasons.
const (
	NoTimer          Unprotected = "no_timer"
	BackstopDisabled Unprotected = "disabled"
	NoEnd            Unprotected = "no_end"
	TimerUnconfirmed Unprotected = "unconfirmed"
)

// Phrase words the reason.
func (u Unprotected) Phrase() words.Phrase { return words.Say("console.unprotected." + words.Kind(u)) }
