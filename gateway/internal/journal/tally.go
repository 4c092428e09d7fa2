package journal

import (
	"iter"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// maxUnsavedUsage is a row for each device of the largest site.
const maxUnsavedUsage = 250_000

// milliseconds holds weeks, and a tally is handed in every date.
type milliseconds int32

func (m milliseconds) duration() time.Duration { return time.Duration(m) * time.Millisecond }

// Tally is what a device has done since it last handed in, all on one date.
type Tally struct {
	since   clock.Instant // when state was last noted
	on, off milliseconds
	kWh     float32
	date    schedule.Date
	state   devices.State
}

// Subject is the device that a tally is of, as it is now.
type Subject struct {
	*store.Device
	*Tally
	Meter *devices.Meter // nil if it has given no reading
	// State is None unless the device's own word can be believed.
	State devices.State
}

// StartDay notes the date, which may be the one noted already.
func (j *Journal) StartDay() {
	if today := j.clock.Today(); today != j.date {
		j.date, j.dateStart = today, j.clock.Uptime
	}
}

// Count brings a tally up to now. Time counts only while the date can be believed.
func (j *Journal) Count(s Subject) {
	if s.date != j.date {
		s.addUpTo(j.dateStart)
		j.handIn(s)
		s.date = j.date
	}
	s.addUpTo(j.clock.Uptime)
	s.state = devices.None
	if j.clock.Trusted() {
		s.state = s.State
	}
}

func (t *Tally) addUpTo(end clock.Instant) {
	elapsed := max(0, end-t.since).Truncate(time.Millisecond)
	switch t.state {
	case devices.On:
		t.on += milliseconds(elapsed.Milliseconds())
	case devices.Off:
		t.off += milliseconds(elapsed.Milliseconds())
	case devices.None:
	}
	t.since += elapsed
}

// CountEnergy takes a live reading of a device's counter. The first since a start
// is measured from the stored one, which covers the time that the gateway was away.
func (j *Journal) CountEnergy(s Subject, kWh float64) {
	if stored := j.stored[s.ID]; stored != nil {
		s.Meter.Counter = devices.CounterAt(stored.KWh, stored.At)
		delete(j.stored, s.ID)
	}
	s.kWh += float32(s.Meter.Counter.Take(j.clock.Wall, kWh, s.Watts))
}

// Close hands in a tally, which starts again from nothing.
func (j *Journal) Close(s Subject) {
	j.Count(s)
	j.handIn(s)
}

// Leave is Close for a device that leaves its plug, and so its counter.
func (j *Journal) Leave(s Subject) {
	j.Close(s)
	if s.Meter != nil || j.stored[s.ID] != nil {
		delete(j.stored, s.ID)
		j.putCounter(s.ID, nil)
	}
}

// Behind says that the last round of tallies is unsaved, so the devices may as well keep the next.
func (j *Journal) Behind() bool { return j.behind }

// EndRound follows the closing of every tally. The next record of the clock carries them.
func (j *Journal) EndRound() { j.behind = len(j.unsaved.usage) > 0 }

func (j *Journal) handIn(s Subject) {
	if row, ok := s.row(); ok {
		j.unsaved.usage = latest(append(j.unsaved.usage, row), maxUnsavedUsage)
	}
	if s.Meter != nil {
		if kWh, at := s.Meter.Counter.Counted(); !at.IsZero() {
			j.putCounter(s.ID, &store.Counter{KWh: kWh, At: at})
		}
	}
	s.on, s.off, s.kWh = 0, 0, 0
}

func (j *Journal) putCounter(id devices.ID, counter *store.Counter) {
	if j.unsaved.counters == nil {
		j.unsaved.counters = map[devices.ID]*store.Counter{}
	}
	j.unsaved.counters[id] = counter
}

// row gives the tally as a row, if there is anything in it.
func (s Subject) row() (store.Usage, bool) {
	row := store.Usage{Date: s.date, Device: s.ID, Group: s.Group, On: s.on.duration(), Off: s.off.duration()}
	if s.Meter != nil && s.Meter.Latest.Energy.Known {
		row.Metered = devices.Amount{Value: float64(s.kWh), Known: true}
	} else if s.Watts > 0 {
		row.Estimated = devices.Amount{Value: row.On.Hours() * float64(s.Watts) / 1000, Known: true}
	}
	return row, s.on+s.off > 0 || s.kWh > 0
}

// Usage gives the unsaved rows that a query wants. It leaves the tallies open,
// since enough rows would call for a commit.
func (j *Journal) Usage(query store.UsageQuery, subjects iter.Seq[Subject]) []store.Usage {
	var open []store.Usage
	for s := range subjects {
		j.Count(s)
		if row, ok := s.row(); ok {
			open = append(open, row)
		}
	}
	return slices.DeleteFunc(slices.Concat(j.unsaved.usage, open), func(row store.Usage) bool { return !query.Keeps(row) })
}
