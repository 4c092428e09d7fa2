package warmup

import (
	"encoding/json"
	"testing"
	"time"
)

// bench is a heater on a clock that the test moves.
type bench struct {
	Heater
	now Moment
}

func newBench() *bench {
	b := &bench{now: Moment{Wall: time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)}}
	b.SwitchedOff(b.now)
	return b
}

func (b *bench) pass(d time.Duration) { b.now = Moment{b.now.Wall.Add(d), b.now.Steady + d} }

// morning leaves it off, switches it on, lets it heat, and switches it off an hour later.
func (b *bench) morning(off, took time.Duration, watts int) {
	b.pass(off)
	b.SwitchedOn(b.now)
	b.pass(Settle)
	b.Read(b.now, watts)
	b.pass(took - Settle)
	b.Read(b.now, 0)
	b.pass(time.Hour)
	b.SwitchedOff(b.now)
}

func (b *bench) weeks(n int) {
	for range n {
		b.morning(61*time.Hour, 50*time.Minute, 2000)
		for range 4 {
			b.morning(13*time.Hour, 30*time.Minute, 2000)
		}
	}
}

func (b *bench) expect(t *testing.T, off time.Duration, least, most time.Duration) {
	t.Helper()
	if got := b.Estimate(b.now.Wall, b.now.Wall.Add(off)).Need; got < least*time.Minute || got > most*time.Minute {
		t.Errorf("after %v off it needs %v, want %d to %d minutes", off, got, least, most)
	}
}

func TestMondayTakesLongerThanTuesday(t *testing.T) {
	b := newBench()
	b.expect(t, 13*time.Hour, 60, 60)
	b.weeks(2)
	b.expect(t, 13*time.Hour, 31, 38)
	b.expect(t, 61*time.Hour, 51, 60)
	b.expect(t, 30*24*time.Hour, 60, 80)
	if like := b.Estimate(b.now.Wall, b.now.Wall.Add(61*time.Hour)).Like; like.Took != 50*time.Minute {
		t.Errorf("Monday rests on %+v", like)
	}
}

func TestOddMorningsChangeNothing(t *testing.T) {
	for _, odd := range []time.Duration{2 * time.Minute, 3 * time.Hour} {
		b := newBench()
		b.weeks(2)
		b.morning(13*time.Hour, odd, 9000)
		b.expect(t, 13*time.Hour, 31, 38)
		if watts, sure := b.Watts(); watts != 2000 || !sure {
			t.Errorf("its power is %d, sure %v", watts, sure)
		}
	}
	b := newBench()
	b.weeks(2)
	b.morning(200*time.Hour, 2*time.Minute, 2000)
	b.expect(t, 200*time.Hour, 30, 80)
}

func TestABrokenHeaterTeachesNothing(t *testing.T) {
	b := newBench()
	b.weeks(2)
	hot := b.Hot
	for range 10 {
		b.morning(13*time.Hour, 10*time.Minute, 0)
	}
	if !b.Hot.Equal(hot) {
		t.Errorf("a heater that drew nothing was hot at %v", b.Hot)
	}
	for range 10 {
		b.morning(13*time.Hour, 9*time.Hour, 2000)
	}
	b.expect(t, 13*time.Hour, 31, 40)
}

func TestALastingChangeIsLearnt(t *testing.T) {
	b := newBench()
	b.weeks(3)
	for range 2 {
		b.morning(13*time.Hour, 45*time.Minute, 2000)
	}
	b.expect(t, 13*time.Hour, 46, 55)
	for range keptPerBand {
		b.morning(13*time.Hour, 20*time.Minute, 2000)
	}
	b.expect(t, 13*time.Hour, 21, 27)
	if b.weeks(50); len(b.Samples) > len(bands)*keptPerBand {
		t.Errorf("it keeps %d samples", len(b.Samples))
	}
}

func TestAPausedWarmupCountsOnlyItsHeating(t *testing.T) {
	b := newBench()
	b.pass(13 * time.Hour)
	b.SwitchedOn(b.now)
	b.Read(b.now, 2000)
	b.pass(10 * time.Minute)
	b.SwitchedOff(b.now)
	b.morning(20*time.Minute, 20*time.Minute, 2000)
	if len(b.Samples) != 1 || b.Samples[0].Took != 30*time.Minute || b.Samples[0].Off != 13*time.Hour {
		t.Errorf("it learnt %+v", b.Samples)
	}
}

func TestARunThatWasNotSeenWholeTeachesNothing(t *testing.T) {
	found := &bench{now: newBench().now}
	found.morning(13*time.Hour, 5*time.Minute, 2000)
	lost := newBench()
	lost.pass(13 * time.Hour)
	lost.SwitchedOn(lost.now)
	lost.Read(lost.now, 2000)
	lost.Lost()
	lost.pass(2 * time.Hour)
	lost.Read(lost.now, 0)
	if found.Samples != nil || lost.Samples != nil {
		t.Errorf("it learnt %v and %v", found.Samples, lost.Samples)
	}
}

func TestARecordSurvivesItsJSON(t *testing.T) {
	b, restarted := newBench(), newBench()
	b.weeks(2)
	text, err := json.Marshal(b.Record)
	if err == nil {
		err = json.Unmarshal(text, &restarted.Record)
	}
	at := b.now.Wall.Add(61 * time.Hour)
	if got, want := restarted.Estimate(restarted.Hot, at), b.Estimate(b.Hot, at); err != nil || got != want {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}

func TestWhatAHeaterCountsFor(t *testing.T) {
	b := newBench()
	counts := func(when string, reachable bool, want int) {
		t.Helper()
		if got := b.Draw(b.now.Steady, 2000, 10*time.Minute, reachable).Counted; got != want {
			t.Errorf("%s it counts for %d, want %d", when, got, want)
		}
	}
	counts("off", true, 0)
	b.SwitchedOn(b.now)
	counts("just on", true, 2000)
	b.pass(10 * time.Minute)
	counts("with no meter, after its warm-up", true, 0)

	b.SwitchedOn(b.now)
	b.pass(Settle - 1)
	b.Read(b.now, 0)
	b.pass(time.Hour)
	counts("after too early a reading", true, 2000)
	counts("out of reach, after its warm-up", false, 0)
	b.Read(b.now, 1900)
	counts("heating a little below its rating", true, 2000)
	b.Read(b.now, 90)
	counts("keeping warm", true, 90)
	b.Read(b.now, 2100)
	counts("heating again", true, 2100)
	b.Lost()
	counts("lost while heating", false, 2000)
}

func TestAMeterThatLagsIsWaitedFor(t *testing.T) {
	b := newBench()
	for day := range 2 {
		b.pass(13 * time.Hour)
		b.SwitchedOn(b.now)
		b.pass(20 * time.Second)
		if b.Read(b.now, 0); day > 0 && b.Rested() {
			t.Error("its stale reading was believed again")
		}
		b.pass(time.Minute)
		b.Read(b.now, 2000)
		b.pass(20 * time.Minute)
		b.Read(b.now, 0)
		b.SwitchedOff(b.now)
	}
	if len(b.Samples) != 2 {
		t.Errorf("it learnt %v", b.Samples)
	}
}

func TestAStuckRelayStillCounts(t *testing.T) {
	b := newBench()
	b.pass(time.Hour)
	b.Read(b.now, 2000)
	if got := b.Draw(b.now.Steady, 2000, time.Hour, true); got.Counted != 2000 || got.Shown != 2000 {
		t.Errorf("it counts for %+v", got)
	}
}
