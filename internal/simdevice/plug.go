// Package simdevice imitates dispensers and the plugs that switch them.
//
// It shares nothing with the gateway's profiles, so that a mistake in either
// shows when they meet. A Plug is pure; a Device puts one on a broker.
package simdevice

import (
	"fmt"
	"time"

	"github.com/tapwheel/tapwheel/internal/link"
)

// HeaterWatts is what a simulated dispenser draws while it is on.
const HeaterWatts = 1500

// Fault is a reason for which a plug's own protection opens its relay.
type Fault uint8

// The faults.
const (
	NoFault Fault = iota
	Overpower
	Overheated
)

// hardware is what every firmware runs on.
type hardware struct {
	on        bool
	wattHours float64
	fault     Fault
}

func (h hardware) watts() float64 { return either(h.on, HeaterWatts, 0.0) }

// order is what a message asks of a plug.
type order uint8

const (
	unknown order = iota
	switchOn
	switchOff
	tellState
)

// firmware is one make's way of talking.
type firmware interface {
	filters() []string
	will() link.Message
	// greet is said on connecting.
	greet(hardware) []link.Message
	read(link.Message) order
	// changed is said when the relay or the fault has changed.
	changed(hardware) []link.Message
	// unchanged answers a command or a query that changed nothing.
	unchanged(hardware, order) []link.Message
	// periodic is said unasked, once in each period.
	periodic(hardware) []link.Message
	period() time.Duration
}

// Plug is a relay, a meter and a button. Each action returns the messages that
// the plug then publishes.
type Plug struct {
	firmware    firmware
	hardware    hardware
	toLose      int
	sinceReport time.Duration
}

// On says that the relay is closed.
func (p *Plug) On() bool { return p.hardware.on }

// Receive acts on a message from the broker.
func (p *Plug) Receive(m link.Message) []link.Message {
	switch order := p.firmware.read(m); {
	case order == unknown:
		return nil
	case order != tellState && p.toLose > 0:
		p.toLose--
		return nil
	case order == tellState || !p.turn(order == switchOn):
		return p.firmware.unchanged(p.hardware, order)
	}
	return p.firmware.changed(p.hardware)
}

// turn moves the relay, and says if it did. A fault holds it open.
func (p *Plug) turn(on bool) bool {
	if on == p.hardware.on || p.hardware.fault != NoFault {
		return false
	}
	p.hardware.on = on
	return true
}

// Press is a person pressing the button.
func (p *Plug) Press() []link.Message {
	if !p.turn(!p.hardware.on) {
		return nil
	}
	return p.firmware.changed(p.hardware)
}

// LoseCommand makes the next on or off go astray. Queries still arrive.
func (p *Plug) LoseCommand() []link.Message {
	p.toLose++
	return nil
}

// SetFault opens the relay and holds it so, until it is given NoFault. A Shelly
// says why, and Tasmota does for an overload.
func (p *Plug) SetFault(fault Fault) []link.Message {
	p.hardware.fault = fault
	p.hardware.on = p.hardware.on && fault == NoFault
	return p.firmware.changed(p.hardware)
}

// Pass lets time go by: the meter counts, and one report goes if any is due.
func (p *Plug) Pass(d time.Duration) []link.Message {
	p.hardware.wattHours += p.hardware.watts() * d.Hours()
	if p.sinceReport += d; p.sinceReport < p.firmware.period() {
		return nil
	}
	p.sinceReport = 0
	return p.firmware.periodic(p.hardware)
}

// Greet is the plug having connected to its broker.
func (p *Plug) Greet() []link.Message { return p.firmware.greet(p.hardware) }

// LosePower leaves the plug off, with its energy counter at zero.
func (p *Plug) LosePower() []link.Message {
	p.hardware, p.sinceReport = hardware{}, 0
	return nil
}

func say(topic, format string, args ...any) link.Message {
	return link.Message{Topic: topic, Payload: fmt.Appendf(nil, format, args...)}
}

func retained(m link.Message) link.Message {
	m.Retained = true
	return m
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
