package clock

import (
	"time"

	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

const (
	// grace is how long scheduled devices are left as they are on an
	// untrusted clock. A time server has usually answered by then.
	grace = 30 * time.Minute
	// backwardsLimit is how far behind the record a clock may start.
	backwardsLimit = time.Minute
	// RecordEvery is long, because each record is a write to flash.
	RecordEvery = 10 * time.Minute
	// doubtEvery is how often the grace that has been used is recorded. Each
	// record counts the time until the next, so no restart can prolong the grace.
	doubtEvery = time.Minute
)

var firstPlausibleTime = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

// trust is the gateway's opinion of the system clock. An untrusted clock's time
// is never recorded, so a restart finds the same doubts.
type trust struct {
	doubt    words.Phrase // why it is not trusted; zero if it is
	graceEnd Instant      // while it is not

	bootID   string
	recorded store.ClockRecord // the last from a trusted clock
	recordAt Instant
	lastRun  store.ClockRecord
}

// Start judges the clock at a start. doubtedSince is when an earlier run lost trust; zero if it did not.
func Start(now Now, zone *time.Location, machine Machine, stored *store.ClockRecord, doubtedSince time.Time) *Timeline {
	t := &Timeline{Wall: now.Wall, Zone: zone, last: now, trust: trust{bootID: machine.BootID}}
	if stored != nil {
		t.recorded, t.lastRun = *stored, *stored
	}
	switch record := t.recorded; {
	case machine.Synchronised:
	case !t.Plausible():
		t.Distrust()
	case record.Seen.IsZero():
	case t.Local(t.Wall).Before(record.Seen.Add(-backwardsLimit)):
		t.doubt = words.Say("doubt.behind", t.reading(t.Wall), t.reading(record.Seen))
	case record.BootID != machine.BootID && !machine.HasRTC:
		t.doubt = words.Say("doubt.no_rtc")
	}
	used := t.recorded.Doubted
	if !doubtedSince.IsZero() { // the time for which the gateway was down counts too, if the clock shows it
		used = max(used, min(grace, t.Wall.Sub(doubtedSince)))
	}
	t.graceEnd = grace - used
	return t
}

func (t *Timeline) reading(wall time.Time) string { return t.Local(wall).Format(time.DateTime) }

// LastRun is the latest record that an earlier run made; zero if there is none.
func (t *Timeline) LastRun() *store.ClockRecord { return &t.lastRun }

// Plausible says that the clock reads a year in which this program may be running.
func (t *Timeline) Plausible() bool { return !t.Wall.Before(firstPlausibleTime) }

// Trusted says that schedules may be followed.
func (t *Timeline) Trusted() bool { return t.doubt.IsZero() }

// Doubt is why the clock is not trusted.
func (t *Timeline) Doubt() words.Phrase { return t.doubt }

// GraceEnd is when scheduled devices go off, while the clock is not trusted.
func (t *Timeline) GraceEnd() time.Time { return t.WallOf(t.graceEnd) }

// Trust accepts the clock as it reads now.
func (t *Timeline) Trust() { t.doubt, t.recordAt = words.Phrase{}, t.Uptime }

// Distrust rejects it, for what it reads.
func (t *Timeline) Distrust() {
	if t.Trusted() {
		t.graceEnd, t.recordAt = t.Uptime+grace, t.Uptime
	}
	t.doubt = words.Say("doubt.reads", t.reading(t.Wall))
}

// Deadline is when the next record is due.
func (t *Timeline) Deadline() Instant { return t.recordAt }

// Dirty says that it is.
func (t *Timeline) Dirty() bool { return t.Uptime >= t.recordAt }

// RecordSoon has the next record follow within a minute.
func (t *Timeline) RecordSoon() {
	if t.Trusted() {
		t.recordAt = min(t.recordAt, t.Uptime+time.Minute)
	}
}

// Hurry makes a record due, as before a stop.
func (t *Timeline) Hurry() { t.recordAt = t.Uptime }

// Fill adds the record to a batch, if it is due.
func (t *Timeline) Fill(b *store.Batch) {
	switch {
	case !t.Dirty():
	case t.Trusted():
		t.recorded, t.recordAt = store.ClockRecord{Seen: t.Wall, BootID: t.bootID}, t.Uptime+RecordEvery
		b.Clock = new(t.recorded)
	default:
		b.Clock, t.recordAt = new(t.recorded), t.Uptime+doubtEvery
		b.Clock.Doubted = min(grace, grace-(t.graceEnd-t.recordAt))
		if b.Clock.Doubted == grace {
			t.recordAt = Never
		}
	}
}

// Committed hears the result. After a failure the record is what tries the disk again.
func (t *Timeline) Committed(_ *store.Batch, err error) {
	if err != nil {
		t.Hurry()
	}
}
