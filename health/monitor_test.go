package health

import (
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
)

const (
	on, off, away = devices.On, devices.Off, devices.None
	warmUp        = 20 * time.Minute
)

var (
	asked    = devices.Metering{Every: 5 * time.Minute, Lag: 10 * time.Second, Answers: true}
	onChange = devices.Metering{Lag: 10 * time.Second, Answers: true}
	unasked  = devices.Metering{Every: time.Minute, Lag: 70 * time.Second}
	cached   = devices.Metering{Every: time.Hour, Lag: 15 * time.Second, Answers: true, Cached: true}
)

// bench is a monitor of a plug that answers no question by itself.
type bench struct {
	*Monitor
	t         *testing.T
	now       time.Duration
	questions int
}

// heating gives a plug that is on and has just drawn.
func heating(t *testing.T, kind devices.Metering) *bench {
	b := &bench{Monitor: NewMonitor(0, &kind, on, -time.Hour, Verdict{}), t: t}
	b.turn(on)
	b.read(2000)
	return b
}

func (b *bench) turn(state devices.State) { b.Follow(b.now, state, state) }

func (b *bench) read(watts float64) {
	b.Take(b.now, devices.Readings{Power: devices.Amount{Value: watts, Known: true}}, warmUp)
}

func (b *bench) wait(d time.Duration) {
	end := b.now + d
	for due, ok := b.Due(warmUp); ok && due <= end; due, ok = b.Due(warmUp) {
		b.now = max(b.now, due)
		if b.Advance(b.now, warmUp) {
			b.questions++
		}
	}
	b.now = end
}

// steady reports a power each minute, with a counter that rises at another.
func (b *bench) steady(d time.Duration, watts, countedWatts float64) {
	for end := b.now + d; b.now < end; {
		b.wait(time.Minute)
		b.Take(b.now, devices.Readings{Energy: devices.Amount{Value: b.counter.kWh + countedWatts/60_000, Known: true}}, warmUp)
		b.read(watts)
	}
}

func (b *bench) expect(want Verdict) {
	b.t.Helper()
	if got := b.Verdict(); got != want {
		b.t.Fatalf("at %v: got %+v, want %+v", b.now, got, want)
	}
}

func (b *bench) expectCurrent(want bool) {
	b.t.Helper()
	if got := b.Power(); got.Known != want {
		b.t.Fatalf("at %v the power is %+v", b.now, got)
	}
}

func TestAReadingAges(t *testing.T) {
	b := heating(t, asked)
	b.wait(10 * time.Minute)
	b.expectCurrent(true)
	if b.questions != tries {
		t.Errorf("a late reading was asked for %d times", b.questions)
	}
	b.wait(time.Minute)
	b.expectCurrent(false)
	b.wait(24 * time.Hour)
	b.expect(Verdict{})
}

func TestALaggingReadingIsNotJudged(t *testing.T) {
	b := heating(t, unasked)
	b.turn(off)
	b.wait(time.Minute)
	b.read(1900)
	b.expectCurrent(false)
	b.wait(time.Hour)
	b.expect(Verdict{})
}

func TestASpikeIsContradictedInTime(t *testing.T) {
	for kind, next := range map[devices.Metering]time.Duration{asked: 11 * time.Second, unasked: 61 * time.Second} {
		b := heating(t, kind)
		b.turn(off)
		b.wait(time.Hour)
		b.read(900)
		b.wait(next)
		b.expect(Verdict{})
		b.read(0)
		b.wait(time.Hour)
		b.expect(Verdict{})
	}
}

func TestOneDrawThatNothingContradictsIsStuckOn(t *testing.T) {
	b := heating(t, onChange)
	b.turn(off)
	b.wait(10 * time.Second)
	b.read(2000)
	b.wait(15 * time.Second)
	b.expect(Verdict{StuckOn: true})
}

func TestACachedDrawCountsOnlyAsAnAnswer(t *testing.T) {
	b := heating(t, cached)
	b.turn(off)
	b.steady(time.Hour, 2000, 0)
	b.expectCurrent(false)
	b.expect(Verdict{})
	b.Check(b.now)
	for range 2 {
		b.wait(11 * time.Second)
		b.read(2000)
	}
	b.expect(Verdict{StuckOn: true})
}

func TestAWeldedRelayStaysAlertedWhileItsThermostatRests(t *testing.T) {
	for name, cure := range map[string]func(*bench){
		"unplugged": func(b *bench) { b.Follow(b.now, off, away); b.turn(off); b.read(0) },
		"calm":      func(b *bench) { b.steady(2*time.Hour, 0, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			b := heating(t, asked)
			b.turn(off)
			b.steady(3*time.Minute, 2000, 2000)
			b.steady(time.Hour, 0, 0)
			b.expect(Verdict{})
			b.steady(3*time.Minute, 2000, 2000)
			b.steady(11*time.Hour, 0, 0)
			b.expect(Verdict{StuckOn: true})
			cure(b)
			b.expect(Verdict{})
		})
	}
}

func TestShortDrawsCountIfTheCounterBearsThemOut(t *testing.T) {
	for counted, want := range map[float64]Verdict{0: {}, 900: {StuckOn: true}} {
		b := heating(t, unasked)
		b.turn(off)
		for range 4 {
			b.steady(time.Hour, 0, 0)
			b.steady(time.Minute, 900, counted)
		}
		b.expect(want)
	}
}

func TestAVerdictOutlivesARestart(t *testing.T) {
	all := Verdict{StuckOn: true, NoPower: true, NeverRests: true}
	b := &bench{Monitor: NewMonitor(0, &asked, away, 0, all), t: t}
	b.wait(time.Hour)
	b.turn(off)
	b.wait(20 * time.Second)
	b.expect(all)
	b.wait(10 * time.Second) // it has no meter, then
	b.expect(Verdict{NoPower: true, NeverRests: true})

	b = &bench{Monitor: NewMonitor(0, &asked, off, 0, Verdict{StuckOn: true}), t: t}
	b.turn(off)
	b.steady(time.Hour, 2000, 2000)
	b.expect(Verdict{StuckOn: true})
}

func TestNoPowerNeedsAnHourFromCold(t *testing.T) {
	b := heating(t, asked)
	b.read(0)
	b.steady(12*time.Hour, 3, 3) // a hot tank may rest for long
	b.expect(Verdict{})
	b.turn(off)
	b.steady(8*time.Hour, 0, 0)
	b.turn(on)
	b.steady(59*time.Minute, 3, 3)
	b.expect(Verdict{})
	b.steady(time.Minute, 3, 3)
	b.turn(off)
	b.steady(time.Hour, 0, 0)
	b.expect(Verdict{NoPower: true})
	b.turn(on)
	b.read(2000)
	b.expect(Verdict{})
}

func TestNoPowerNeedsAMeterThatWorksAndSeesAll(t *testing.T) {
	b := &bench{Monitor: NewMonitor(0, &asked, on, 0, Verdict{}), t: t}
	b.steady(48*time.Hour, 0, 0)
	b.expect(Verdict{})

	b = heating(t, asked)
	b.steady(48*time.Hour, 5, 12) // each draw falls between two readings
	b.expect(Verdict{})

	b.steady(10*time.Hour, 0, 0)
	b.turn(away)
	b.wait(time.Hour)
	b.turn(on)
	b.steady(10*time.Hour, 0, 0)
	b.expect(Verdict{})
}

func TestNeverRests(t *testing.T) {
	b := heating(t, asked)
	b.steady(119*time.Minute, 2000, 2000)
	b.expect(Verdict{})
	b.steady(time.Minute, 2000, 2000)
	b.turn(off)
	b.steady(time.Hour, 0, 0)
	b.turn(on)
	b.read(0) // the meter lags
	b.expect(Verdict{NeverRests: true})
	b.steady(time.Minute, 0, 0)
	b.expect(Verdict{})
}

func TestLongStretchesWithoutARestAddUp(t *testing.T) {
	for stretch, want := range map[time.Duration]Verdict{90 * time.Minute: {}, 3 * time.Hour: {NeverRests: true}} {
		b := heating(t, onChange)
		for range 6 {
			b.turn(on)
			for range stretch / time.Minute {
				b.now += time.Minute
				b.Take(b.now, devices.Readings{Power: devices.Amount{Value: 2000, Known: true}}, 2*time.Hour)
			}
			b.turn(off)
			b.now += 20 * time.Hour
		}
		b.expect(want)
	}
}

func TestALostReportOfARestIsNoLeak(t *testing.T) {
	b := heating(t, onChange)
	b.read(0)
	for _, kWh := range []float64{5, 5.2} {
		b.Take(b.now, devices.Readings{Power: devices.Amount{Value: 2000, Known: true}, Energy: devices.Amount{Value: kWh, Known: true}}, warmUp)
		b.wait(2 * time.Hour)
	}
	b.expect(Verdict{})
}

func TestNeitherHiddenPausesNorACoolerNorSilenceIsALeak(t *testing.T) {
	for _, load := range [][2]float64{{2000, 1500}, {90, 90}} {
		b := heating(t, asked)
		b.steady(24*time.Hour, load[0], load[1])
		b.expect(Verdict{})
	}
	b := heating(t, onChange)
	b.wait(24 * time.Hour)
	b.expect(Verdict{})
	if b.questions == 0 {
		t.Error("no reading was asked for")
	}
}
