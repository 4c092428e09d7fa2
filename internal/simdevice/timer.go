package simdevice

import (
	"time"

	"github.com/tapwheel/tapwheel/internal/link"
)

// Quirk is a way in which a plug may differ from the usual.
type Quirk uint8

// The quirks.
const (
	// InvertedTimer is Tasmota's PowerOnState 5, with which the timer ends by switching on.
	InvertedTimer Quirk = 1 << iota
	// TimerAtNextOn is a Shelly that takes up a new length only at the next on.
	TimerAtNextOn
	// NoTimer ignores every message about timers and settings.
	NoTimer
)

// flash is what a plug keeps through a power cut.
type flash struct {
	quirks      Quirk
	timerLength time.Duration // started by each on
	startsOff   bool
	powerDelta  int
	// Tasmota comes back from a crash as it was, unless it has both.
	forgetsState, ignoresPin bool
}

// configurable is firmware that takes more than on, off and a query.
type configurable interface {
	configure(link.Message, *hardware) []link.Message
}

// timed is firmware with a timer.
type timed interface {
	// switched follows each on or off, even one that changes nothing. The message is empty for a press.
	switched(*hardware, link.Message)
}

func (h *hardware) startTimer(length time.Duration) { h.timer, h.timerFor = length, length }

// With gives the plug quirks.
func (p *Plug) With(quirks Quirk) *Plug {
	p.hardware.quirks |= quirks
	return p
}

// SetClock tells the plug the time, which Pass then keeps. Without one, a native device ignores until.
func (p *Plug) SetClock(now time.Time) *Plug {
	p.hardware.clock = now
	return p
}

// Timer gives how long its timer has yet to run; 0 if none does.
func (p *Plug) Timer() time.Duration { return p.hardware.timer }

// StoredTimer gives the length of the timer that any on would start; 0 if none.
func (p *Plug) StoredTimer() time.Duration { return p.hardware.timerLength }

// Expiries counts the times that its timer has moved the relay.
func (p *Plug) Expiries() int { return p.expiries }

// StartsOff says that it has been set to start off after a power cut.
func (p *Plug) StartsOff() bool { return p.hardware.startsOff }

// runTimer passes the time until the timer runs out, if that is within d, and gives the rest.
func (p *Plug) runTimer(d time.Duration) (rest time.Duration, said []link.Message) {
	h := &p.hardware
	if h.timer == 0 || h.timer > d {
		h.timer = max(0, h.timer-d)
		return d, nil
	}
	h.run(h.timer)
	rest, h.timer = d-h.timer, 0
	if p.turn(h.quirks&InvertedTimer != 0, "timer") {
		p.expiries++
		said = p.firmware.changed(*h)
	}
	return rest, said
}
