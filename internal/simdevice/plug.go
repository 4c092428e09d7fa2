// Package simdevice imitates dispensers and the plugs that switch them.
//
// It shares nothing with the gateway's profiles, so that a mistake in either
// shows when they meet. A Plug is pure; a Device puts one on a broker.
package simdevice

import (
	"fmt"
	"time"

	"github.com/tapwheel/tapwheel/internal/link"
	"github.com/tapwheel/tapwheel/internal/simtank"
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
	// Sag is too low a voltage, which only a later Shelly names.
	Sag
)

// hardware is what every firmware runs on.
type hardware struct {
	on        bool
	wattHours float64
	fault     Fault
	tank      *simtank.Tank // nil for a heater that always draws
	mover     string        // of the relay, last; "" since it started
	uptime    time.Duration
	greeted   bool // since it started

	clock           time.Time     // zero if it has none
	timer, timerFor time.Duration // what is left, and of how much
	flash
}

func (h hardware) watts() float64 {
	if h.tank == nil {
		return either(h.on, HeaterWatts, 0.0)
	}
	h.tank.On = h.on
	return h.tank.Power()
}

// run lets time go by with the relay as it is.
func (h *hardware) run(d time.Duration) {
	h.uptime += d
	if !h.clock.IsZero() {
		h.clock = h.clock.Add(d)
	}
	if h.tank == nil {
		h.wattHours += h.watts() * d.Hours()
		return
	}
	before := h.tank.WattHours
	h.tank.On = h.on
	h.tank.Pass(d)
	h.wattHours += h.tank.WattHours - before
}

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
}

// Plug is a relay, a meter and a button. Each action returns the messages that
// the plug then publishes.
type Plug struct {
	firmware    firmware
	period      time.Duration // of its unasked reports
	hardware    hardware
	toLose      int
	expiries    int
	sinceReport time.Duration
}

// Heat puts a tank behind the relay.
func (p *Plug) Heat(tank *simtank.Tank) *Plug {
	p.hardware.tank = tank
	return p
}

// On says that the relay is closed.
func (p *Plug) On() bool { return p.hardware.on }

// Receive acts on a message from the broker.
func (p *Plug) Receive(m link.Message) []link.Message {
	switch order := p.firmware.read(m); {
	case order == unknown:
		if firmware, can := p.firmware.(configurable); can && p.hardware.quirks&NoTimer == 0 {
			return firmware.configure(m, &p.hardware)
		}
		return nil
	case order != tellState && p.toLose > 0:
		p.toLose--
		return nil
	case order == tellState || !p.switchTo(order == switchOn, "MQTT", m):
		return p.firmware.unchanged(p.hardware, order)
	}
	return p.firmware.changed(p.hardware)
}

// switchTo is turn, for a command or a press.
func (p *Plug) switchTo(on bool, mover string, m link.Message) bool {
	moved := p.turn(on, mover)
	if firmware, has := p.firmware.(timed); has {
		firmware.switched(&p.hardware, m)
	}
	return moved
}

// turn moves the relay, and says if it did. A fault holds it open.
func (p *Plug) turn(on bool, mover string) bool {
	if on == p.hardware.on || p.hardware.fault != NoFault {
		return false
	}
	p.hardware.on, p.hardware.mover = on, mover
	return true
}

// Press is a person pressing the button.
func (p *Plug) Press() []link.Message {
	if !p.switchTo(!p.hardware.on, "button", link.Message{}) {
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
// says why, and Tasmota does for an overload; of overheating it shows only its temperature.
func (p *Plug) SetFault(fault Fault) []link.Message {
	p.hardware.fault = fault
	p.hardware.on = p.hardware.on && fault == NoFault
	return p.firmware.changed(p.hardware)
}

// Pass lets time go by: the meter counts, the timer runs, and one report goes if any is due.
func (p *Plug) Pass(d time.Duration) []link.Message {
	rest, said := p.runTimer(d)
	p.hardware.run(rest)
	p.sinceReport += d
	if p.sinceReport < p.period {
		return said
	}
	p.sinceReport = 0
	return append(said, p.firmware.periodic(p.hardware)...)
}

// Greet is the plug having connected to its broker.
func (p *Plug) Greet() []link.Message {
	said := p.firmware.greet(p.hardware)
	p.hardware.greeted = true
	return said
}

// Will is what its broker says when the connection is lost.
func (p *Plug) Will() link.Message { return p.firmware.will() }

// Filters is its subscriptions.
func (p *Plug) Filters() []string { return p.firmware.filters() }

// LosePower leaves the plug off, with its energy counter at zero.
func (p *Plug) LosePower() []link.Message {
	h := p.hardware
	p.hardware, p.sinceReport = hardware{tank: h.tank, clock: h.clock, flash: h.flash}, 0
	return nil
}

// Crash is a Tasmota's restart with its power on, to which its state at power-on does not apply.
func (p *Plug) Crash() {
	h := p.hardware
	p.LosePower()
	p.hardware.on = h.on && (!h.forgetsState || !h.ignoresPin)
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
