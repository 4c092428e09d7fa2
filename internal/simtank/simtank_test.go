package simtank

import (
	"math"
	"slices"
	"testing"
	"time"
)

var mild = Weather{Ambient: 20, Inlet: 15}

func TestWarmUpIsTheHeatNeededOverThePower(t *testing.T) {
	lossless := Dispenser.Litres * joulesPerLitreKelvin * (Dispenser.Setpoint - mild.Ambient) / Dispenser.Watts
	if got := Dispenser.WarmUp(mild).Seconds(); got < lossless || got > lossless*1.03 {
		t.Errorf("warm-up takes %.0f s, and would take %.0f s with no loss", got, lossless)
	}
}

func TestOneLongStepEqualsManyShortOnes(t *testing.T) {
	long, short := New(Dispenser, mild), New(Dispenser, mild)
	long.On, short.On = true, true
	long.Pass(6 * time.Hour)
	for range 6 * 3600 {
		short.Pass(time.Second)
	}
	if math.Abs(long.Celsius-short.Celsius) > 1e-3 || math.Abs(long.WattHours-short.WattHours) > 1e-2 || !long.Hot() {
		t.Errorf("one step: %+v\nmany: %+v", long, short)
	}
}

func TestFaults(t *testing.T) {
	for _, c := range []struct {
		fault       Fault
		on, hot     bool
		least, most float64 // share of the time spent heating
	}{
		{Healthy, true, true, 0.03, 0.1},
		{Healthy, false, false, 0, 0},
		{WeldedRelay, false, true, 0.03, 0.1},
		{DeadElement, true, false, 0, 0},
		{Leak, true, false, 1, 1},
		{StuckThermostat, true, true, 1, 1},
	} {
		tank := New(Dispenser, mild)
		tank.Fault, tank.On = c.fault, c.on
		tank.Pass(10 * time.Hour)
		if share := tank.WattHours / 10 / tank.Watts; share < c.least || share > c.most || tank.Hot() != c.hot {
			t.Errorf("%v, on %t: heated %.2f of the time, to %.0f °C", c.fault, c.on, share, tank.Celsius)
		}
	}
}

func TestDrawingWaterClosesTheThermostat(t *testing.T) {
	tank := New(Dispenser, mild)
	tank.On = true
	tank.Pass(tank.Next())
	rested := !tank.Heating()
	tank.Draw(0.5)
	if !rested || !tank.Heating() {
		t.Errorf("rested %t, then heating %t", rested, tank.Heating())
	}
}

func TestMeterHabits(t *testing.T) {
	type report struct {
		second int
		watts  float64
	}
	for habit, want := range map[Habit][]report{
		Tasmota: {{300, 0}},
		Shelly2: {{101, 1500}, {105, 0}},
		Zigbee:  {{105, 1500}, {115, 0}},
	} {
		m := NewMeter(habit, nil)
		m.Load(100*time.Second, 1500)
		m.Load(104*time.Second, 0)
		var got []report
		for now := m.Next(); now <= 5*time.Minute; now = m.Next() {
			if watts, due := m.Report(now); due {
				got = append(got, report{int(now.Seconds()), watts})
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%+v reported %v, want %v", habit, got, want)
		}
	}
}
