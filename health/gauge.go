package health

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
)

const (
	// answerTime is how long a plug is given to answer.
	answerTime = 5 * time.Second
	// tries is how often a question is put, answerTime apart.
	tries = 3
	// checkEvery is the pause between questions while a person waits, and all
	// the time that is given to a plug that may have no meter.
	checkEvery = 2 * time.Second
	// lateness is how long after its period a reading is asked for.
	lateness = 30 * time.Second
)

// gauge knows whether the last reading is current, and when to ask for another.
type gauge struct {
	kind       *devices.Metering
	state      devices.State
	switchedAt time.Duration

	watts   float64 // as last heard, current or not
	readAt  time.Duration
	current bool
	metered bool // it has given a reading

	nextAsk, askedAt time.Duration
	triesLeft        uint8
	awaited          bool // no reading has come since the last question
	checkEnd         time.Duration
}

// longestWait is how long a reading that is needed may take to come.
func (g *gauge) longestWait() time.Duration {
	if g.kind.Answers {
		return tries * answerTime
	}
	return g.kind.Every + tries*answerTime
}

func (g *gauge) settled(now time.Duration) bool { return now >= g.switchedAt+g.kind.Lag }

func (g *gauge) switched(now time.Duration, state devices.State) {
	g.state, g.switchedAt = state, now
	g.outdate(now)
	if g.checkEnd != never {
		g.check(now)
	}
}

func (g *gauge) outdate(now time.Duration) {
	g.current, g.nextAsk = false, never
	if g.metered {
		g.askAt(now + g.kind.Lag)
	}
}

func (g *gauge) check(now time.Duration) {
	if !g.kind.Answers {
		return
	}
	g.current, g.checkEnd = false, now+checkEvery
	if g.metered {
		g.checkEnd = now + g.kind.Lag + 2*answerTime
	}
	if g.state == devices.Off {
		g.askAt(now)
	}
}

// take says if a reading is current.
func (g *gauge) take(now time.Duration, watts float64) bool {
	first, repeated := !g.metered, watts == g.watts
	g.metered, g.watts = true, watts
	draws := watts > DrawWatts
	lagging := draws && g.state == devices.Off && !g.settled(now)
	answer := g.awaited && now-g.askedAt <= answerTime
	// A repeated draw is doubted for good, since some meters stick at the last load that they saw.
	doubted := draws || g.state == devices.On && !g.settled(now)
	cached := g.kind.Cached && doubted && !answer && (repeated || first && g.state == devices.Off)
	if lagging || cached {
		if first {
			g.foundMeter(now)
		}
		return false
	}
	g.current, g.readAt, g.awaited = true, now, false
	if draws || g.state != devices.On || g.settled(now) {
		g.nextAsk = never
	}
	if g.state == devices.Off {
		g.checkEnd = never
	}
	return true
}

// foundMeter follows up a first reading that could not be used.
func (g *gauge) foundMeter(now time.Duration) {
	if g.checkEnd != never {
		g.check(now)
	}
	g.askAt(max(now+checkEvery, g.switchedAt+g.kind.Lag))
}

// expiry is when the reading becomes too old: once two have been missed.
func (g *gauge) expiry() time.Duration {
	if !g.current || g.kind.Every == 0 {
		return never
	}
	return g.readAt + 2*(g.kind.Every+lateness)
}

func (g *gauge) askAt(at time.Duration) { g.nextAsk, g.triesLeft = at, tries }

// askDue is when to ask next, given the time at which a verdict needs a reading.
func (g *gauge) askDue(verdict time.Duration) time.Duration {
	if !g.kind.Answers || g.state == devices.None {
		return never
	}
	due := g.nextAsk
	if !g.current {
		return due
	}
	if verdict > g.askedAt {
		due = min(due, verdict)
	}
	if late := g.readAt + g.kind.Every + lateness; g.kind.Every > 0 && late > g.askedAt {
		due = min(due, late)
	}
	return due
}

func (g *gauge) asked(now time.Duration) {
	if now < g.nextAsk {
		g.triesLeft = tries
	}
	g.askedAt, g.awaited = now, true
	switch {
	case g.checkEnd != never && g.metered:
		g.nextAsk = now + checkEvery
	case g.triesLeft > 1 && g.metered && !g.kind.ByCommand:
		g.nextAsk = now + answerTime
		g.triesLeft--
	default:
		g.nextAsk = never
	}
}
