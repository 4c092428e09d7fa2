package gateway_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/health"
	"github.com/tapwheel/tapwheel/internal/simtank"
)

var (
	modelHeaters = flag.Int("health.heaters", 7, "how many modelled heaters to run")
	modelDays    = flag.Int("health.days", 3, "for how many days each is healthy")
	modelSeed    = flag.Uint64("health.seed", 1, "the seed of the modelled heaters")
)

const day = 24 * time.Hour

var modelHours = [][]string{
	{"mon-fri", "07:00-18:00"},
	{"daily", "06:00-23:00"},
	{"daily", "06:00-08:30", "daily", "17:00-23:00"},
	{"mon-fri", "09:00-13:00", "mon-fri", "15:00-20:30", "sat", "09:00-15:00"},
}

// building is a rig with people, seasons and a poor network.
type building struct {
	*rig
	thirst                     simtank.Thirst
	drawAt, outageAt, morrowAt time.Duration
}

// newBuilding is the nth heater of a seed. On a busy day, people draw up to
// 60% of what its element can heat; on one day in five nobody comes.
func newBuilding(t *testing.T, n int) *building {
	random := rand.New(rand.NewPCG(*modelSeed, uint64(n)))
	start := time.Date(2027, 1, 1+random.IntN(365), 0, 0, 0, 0, testSettings().Zone)
	b := &building{rig: newRig(t, meteringPlugs[n%len(meteringPlugs)], simtank.RandomSpec(random), start, random, modelHours[random.IntN(len(modelHours))]...)}
	b.loss = 0.01
	return b
}

func (b *building) live(end time.Duration) {
	for b.now < end {
		b.runUntil(min(end, b.drawAt, b.outageAt, b.morrowAt))
		if b.now == b.morrowAt {
			b.morrowAt += day
			b.tank.Weather = simtank.Season(b.start.Add(b.now))
			litresAnHour := 0.6 * b.random.Float64() * b.tank.Watts * 3600 / 4186 / (b.tank.Setpoint - b.tank.Inlet)
			b.thirst = simtank.Thirst{Litres: 0.35, Every: time.Duration(0.35 / max(0.01, litresAnHour) * float64(time.Hour))}
			if b.random.IntN(5) == 0 {
				b.thirst.Every = day
			}
			b.drawAt = b.now
		}
		if b.now == b.drawAt {
			wait, litres := b.thirst.Next(b.random)
			if b.tank.On && b.tank.Celsius > b.tank.Setpoint-25 || b.tank.Fault == simtank.DeadElement { // people wait for hot water
				b.tank.Draw(litres)
			}
			b.drawAt += wait
		}
		if b.now == b.outageAt { // about once a week, for about 20 minutes
			b.connect(b.away)
			mean := map[bool]time.Duration{true: 20 * time.Minute, false: 7 * day}[b.away]
			b.outageAt += 1 + time.Duration(b.random.ExpFloat64()*float64(mean))
		}
	}
}

// TestHealthyHeatersRaiseNoAlert is the first half of the figures in docs/performance.md.
func TestHealthyHeatersRaiseNoAlert(t *testing.T) {
	t.Parallel()
	alarms := 0
	for n := range *modelHeaters {
		b := newBuilding(t, n)
		b.alerted = func(_, is health.Verdict) {
			if is != (health.Verdict{}) {
				alarms++
				t.Logf("heater %d on %s, %+v: %+v after %v", n, b.plug.name, b.tank.Spec, is, b.now)
			}
		}
		b.live(time.Duration(*modelDays) * day)
		if b.tank.WattHours == 0 {
			t.Errorf("heater %d never heated", n)
		}
		if n%14 == 13 {
			t.Logf("%d heaters so far, %d false alerts", n+1, alarms)
		}
	}
	years := float64(*modelHeaters**modelDays) / 365
	t.Logf("%d false alerts in %.1f heater-years", alarms, years)
	if float64(alarms) >= years/100 {
		t.Error("that is not fewer than one in 100 heater-years")
	}
}

// TestPlantedFaultsRaiseTheirAlerts is the second half. Each alert is timed from
// when the tank itself first meets its condition.
func TestPlantedFaultsRaiseTheirAlerts(t *testing.T) {
	t.Parallel()
	for _, fault := range []simtank.Fault{simtank.WeldedRelay, simtank.DeadElement, simtank.Leak, simtank.StuckThermostat} {
		delays := map[string][]time.Duration{}
		for n := range *modelHeaters {
			b := newBuilding(t, n)
			delays[b.plug.name] = append(delays[b.plug.name], b.plant(fault))
		}
		var figures []string
		for _, plug := range meteringPlugs {
			if d := slices.Sorted(slices.Values(delays[plug.name])); len(d) > 0 {
				figures = append(figures, fmt.Sprintf("%-20s %3d heaters, median %v, worst %v", plug.name, len(d), d[len(d)/2].Round(time.Second), d[len(d)-1].Round(time.Second)))
			}
		}
		t.Logf("%v:\n%s", fault, strings.Join(figures, "\n"))
	}
}

// plant gives how long after a fault's condition was met its alert was raised, and
// checks that against docs/devices/health.md. The network is sound by then.
func (b *building) plant(fault simtank.Fault) (delay time.Duration) {
	for b.tank.WattHours == 0 {
		b.live(b.now + day)
	}
	b.connect(true)
	b.outageAt, b.loss = simtank.Never, 0
	b.live(b.now + day + time.Duration(b.random.Int64N(int64(day))))
	b.tank.Fault = fault

	// A plug that reports only by the clock is up to a period behind.
	behind := b.plug.habit.Lag + b.plug.habit.Period
	if b.plug.habit.Change > 0 {
		behind = 0
	}
	// due is when the condition is met, if it has held since a time. The gateway's warm-up changes as it learns.
	want, holds := health.Verdict{NeverRests: true}, b.tank.Heating
	due := func(since, warmUp time.Duration) time.Duration { return since + max(2*time.Hour, 3*warmUp) }
	switch fault {
	case simtank.WeldedRelay:
		want, holds = health.Verdict{StuckOn: true}, func() bool { return !b.tank.On && b.tank.Heating() }
		due = func(since, _ time.Duration) time.Duration { return since + 10*time.Second }
	case simtank.DeadElement:
		want, holds = health.Verdict{NoPower: true}, func() bool { return b.tank.On }
		due = func(since, warmUp time.Duration) time.Duration {
			return max(since, b.heatedAt+max(12*time.Hour, 12*warmUp)) + time.Hour
		}
	default:
	}
	since, dueAt, metAt, owedAt, raisedAt := simtank.Never, simtank.Never, simtank.Never, simtank.Never, simtank.Never
	b.stepped = func() {
		if since != simtank.Never {
			dueAt = max(dueAt, due(since, b.core.WarmUp("h")))
		}
		if b.now >= dueAt {
			metAt = min(metAt, dueAt)
		}
		if latest := dueAt + 30*time.Second + 2*behind; b.now >= latest {
			owedAt = min(owedAt, latest)
		}
		if !holds() {
			since, dueAt = simtank.Never, simtank.Never
		} else if since = min(since, b.now); dueAt > b.now {
			dueAt = max(b.now, due(since, b.core.WarmUp("h")))
		}
	}
	b.alerted = func(_, is health.Verdict) {
		if is == want {
			raisedAt = min(raisedAt, b.now)
		} else if is != (health.Verdict{}) {
			b.t.Errorf("%v on %s raised %+v", fault, b.plug.name, is)
		}
	}
	for end := b.now + 14*day; b.now < end && raisedAt == simtank.Never; {
		b.live(b.now + time.Hour)
	}
	if raisedAt == simtank.Never || raisedAt > owedAt {
		b.t.Errorf("%v on %s, %+v: alert at %v, due by %v", fault, b.plug.name, b.tank.Spec, raisedAt, owedAt)
	}
	return max(0, raisedAt-metAt)
}
