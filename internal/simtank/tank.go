// Package simtank models a water heater behind a plug, and the plug's meter.
//
// The water is well mixed, so its temperature is a first-order lag, solved
// exactly from one thermostat event to the next. Nothing here has a clock.
package simtank

import (
	"math"
	"math/rand/v2"
	"time"
)

// Never is the wait for what will not happen. It is safe to add to a time.
const Never = time.Duration(math.MaxInt64 / 2)

const (
	joulesPerLitreKelvin = 4186
	boiling              = 100
	// leakExcess is the heat that a leak carries off at the thermostat's upper
	// limit, as a multiple of the element's power.
	leakExcess = 1.5
)

// Spec is a make of heater.
type Spec struct {
	Litres     float64
	Watts      float64 // of the element
	Standby    float64 // W, of lamps and electronics
	Loss       float64 // W for each kelvin above the room
	Setpoint   float64 // °C at which the thermostat opens
	Hysteresis float64 // kelvins below that at which it closes
}

// Dispenser is a small heater that warms up in about a quarter of an hour.
var Dispenser = Spec{Litres: 4, Watts: 1500, Loss: 0.8, Setpoint: 92, Hysteresis: 6}

// RandomSpec gives a heater that warms up in between 5 minutes and 2 hours.
func RandomSpec(random *rand.Rand) Spec {
	watts := between(random, 500, 3000)
	litres := watts / 1000 * between(random, 1.5, 16)
	return Spec{
		Litres:     litres,
		Watts:      watts,
		Standby:    max(0, between(random, -4, 8)),
		Loss:       math.Pow(litres, 2.0/3) * between(random, 0.08, 0.25),
		Setpoint:   between(random, 70, 95),
		Hysteresis: between(random, 3, 10),
	}
}

func between(random *rand.Rand, low, high float64) float64 {
	return low + (high-low)*random.Float64()
}

// Weather is the temperature of the room and of the mains water, in °C.
type Weather struct{ Ambient, Inlet float64 }

// Season is the weather in an unheated corridor in the northern hemisphere.
func Season(date time.Time) Weather {
	summer := -math.Cos(2 * math.Pi * float64(date.YearDay()-20) / 365)
	return Weather{Ambient: 18 + 10*summer, Inlet: 14 + 9*summer}
}

// Fault is something that can be planted in a tank.
type Fault uint8

// The faults.
const (
	Healthy         Fault = iota
	WeldedRelay           // it is powered whatever the plug says
	DeadElement           // it draws only its standby power
	Leak                  // it loses more hot water than the element can make
	StuckThermostat       // it boils
)

func (f Fault) String() string {
	return [...]string{"healthy", "welded relay", "dead element", "leak", "stuck thermostat"}[f]
}

// Tank is a heater. Its fields may be set between calls.
type Tank struct {
	Spec
	Weather
	Fault     Fault
	On        bool // what the plug's relay was told
	Celsius   float64
	WattHours float64

	satisfied bool // the thermostat was open when time last passed
}

// New gives a tank that is off, at the temperature of the room.
func New(spec Spec, weather Weather) *Tank {
	return &Tank{Spec: spec, Weather: weather, Celsius: weather.Ambient}
}

func (t *Tank) powered() bool { return t.On || t.Fault == WeldedRelay }

// calling says that the thermostat is closed.
func (t *Tank) calling() bool {
	if t.Fault == StuckThermostat || t.Celsius <= t.Setpoint-t.Hysteresis {
		return true
	}
	return !t.satisfied && t.Celsius < t.Setpoint
}

// Heating says that the element draws.
func (t *Tank) Heating() bool { return t.powered() && t.calling() && t.Fault != DeadElement }

// Hot says that the water is within the thermostat's band, or above it.
func (t *Tank) Hot() bool { return t.Celsius >= t.Setpoint-t.Hysteresis }

// Power is what the heater draws now, in W.
func (t *Tank) Power() float64 {
	switch {
	case t.Heating():
		return t.Watts + t.Standby
	case t.powered():
		return t.Standby
	}
	return 0
}

// Draw replaces hot water with water from the mains.
func (t *Tank) Draw(litres float64) {
	t.Celsius = t.Inlet + (t.Celsius-t.Inlet)*math.Exp(-litres/t.Litres)
}

// course gives the temperature that the water tends to, and its time constant in seconds.
func (t *Tank) course() (limit, constant float64) {
	var heat, leak float64
	if t.Heating() {
		heat = t.Watts
	}
	if t.Fault == Leak {
		leak = leakExcess * t.Watts / (t.Setpoint - t.Inlet)
	}
	conductance := t.Loss + leak
	return (heat + t.Loss*t.Ambient + leak*t.Inlet) / conductance, t.Litres * joulesPerLitreKelvin / conductance
}

// threshold is the temperature at which the thermostat moves next.
func (t *Tank) threshold() float64 {
	if t.calling() {
		return t.Setpoint
	}
	return t.Setpoint - t.Hysteresis
}

// Next is how long it is until the thermostat moves, if nothing is touched, or Never.
func (t *Tank) Next() time.Duration {
	limit, constant := t.course()
	ratio := (t.Celsius - limit) / (t.threshold() - limit)
	if t.Fault == StuckThermostat || ratio <= 1 || math.IsInf(ratio, 0) {
		return Never
	}
	return time.Duration(constant*math.Log(ratio)*float64(time.Second)) + 1
}

// Pass lets time go by, at a cost that grows only with the thermostat's moves.
func (t *Tank) Pass(d time.Duration) {
	for d > 0 {
		next := t.Next()
		step := min(d, next)
		t.WattHours += t.Power() * step.Hours()
		limit, constant := t.course()
		celsius := min(boiling, limit+(t.Celsius-limit)*math.Exp(-step.Seconds()/constant))
		if step == next {
			celsius = t.threshold()
		}
		t.satisfied, t.Celsius = !t.calling(), celsius
		d -= step
	}
}

// WarmUp is how long a healthy tank of this make takes from the room's temperature.
func (s Spec) WarmUp(weather Weather) time.Duration {
	tank := New(s, weather)
	tank.On = true
	return tank.Next()
}

// Thirst is people drawing water at random.
type Thirst struct {
	Every  time.Duration // on average
	Litres float64       // on average
}

// Next gives the wait for the next person, and what they draw.
func (t Thirst) Next(random *rand.Rand) (wait time.Duration, litres float64) {
	return time.Duration(random.ExpFloat64()*float64(t.Every)) + 1, t.Litres * between(random, 0.4, 1.6)
}
