// Package journal keeps history and usage until a commit takes them, and adds
// them to what reads find on the disk. Neither is worth a write of its own.
package journal

import (
	"maps"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

const (
	// historyAge is how long an entry is kept.
	historyAge = 400 * 24 * time.Hour
	// trimEvery also counts from each step of the clock, so that a wrong date
	// has a day to be put right before it erases anything.
	trimEvery = 24 * time.Hour
	// historyBatch is how many entries, or rows of usage, are worth a commit of their own.
	historyBatch = 4096
)

// Journal holds the history and usage that the disk lacks. They travel with
// other commits, and history waits for one as long as the clock's record does.
type Journal struct {
	clock   *clock.Timeline
	unsaved unsaved
	writing unsaved
	dueAt   clock.Instant
	trimAt  clock.Instant
	// BusyUntil lets a burst of commands go out before its history is written, as far as memory allows.
	BusyUntil clock.Instant

	date      schedule.Date
	dateStart clock.Instant
	stored    map[devices.ID]*store.Counter // until each device's first reading
	behind    bool                          // the last round of tallies is unsaved
}

type unsaved struct {
	history []pending
	usage   []store.Usage
	// counters go to the disk with the rows that count up to them, so that a
	// restart loses no energy and counts none twice. nil deletes one.
	counters map[devices.ID]*store.Counter
}

// New starts from the stored counters.
func New(timeline *clock.Timeline, counters map[devices.ID]*store.Counter) *Journal {
	return &Journal{clock: timeline, stored: counters, dueAt: clock.Never, trimAt: trimEvery}
}

// Record adds an entry of history, dated now.
func (j *Journal) Record(entry store.Entry) {
	entry.At, j.dueAt = j.clock.Wall, min(j.dueAt, j.clock.Uptime+clock.RecordEvery)
	j.unsaved.history = bounded(append(j.unsaved.history, pendingOf(entry)))
}

// latest sheds the oldest items beyond a limit.
func latest[T any](items []T, limit int) []T { return items[max(0, len(items)-limit):] }

// ClockWasSet puts off the next trim.
func (j *Journal) ClockWasSet() { j.trimAt = j.clock.Uptime + trimEvery }

// Hurry makes a commit due.
func (j *Journal) Hurry() { j.dueAt = j.clock.Uptime }

// Deadline is when a commit is due at the latest.
func (j *Journal) Deadline() clock.Instant { return j.dueAt }

// Dirty says that one is due now.
func (j *Journal) Dirty() bool {
	rows, now := len(j.unsaved.history)+len(j.unsaved.usage), j.clock.Uptime
	return now >= j.dueAt || rows >= 3*historyBatch || (rows >= historyBatch && now >= j.BusyUntil)
}

// Fill adds all that is unsaved to a batch, ahead of the entries of its own changes.
func (j *Journal) Fill(b *store.Batch) {
	j.writing, j.unsaved, j.dueAt, j.behind = j.unsaved, unsaved{}, clock.Never, false
	b.History, b.Usage, b.Counters = entriesOf(j.writing.history, b.History), j.writing.usage, j.writing.counters
	if j.clock.Uptime >= j.trimAt {
		b.Trim, j.trimAt = true, j.clock.Uptime+trimEvery
		if j.clock.Trusted() {
			b.ForgetBefore = j.clock.Wall.Add(-historyAge)
		}
	}
}

// Committed takes back what a failed commit carried, without its refused changes.
func (j *Journal) Committed(_ *store.Batch, err error) {
	carried, newer := j.writing, &j.unsaved
	if j.writing = (unsaved{}); err == nil {
		return
	}
	newer.history = bounded(slices.Concat(carried.history, newer.history))
	newer.usage = latest(slices.Concat(carried.usage, newer.usage), maxUnsavedUsage)
	if carried.counters != nil {
		maps.Copy(carried.counters, newer.counters)
		newer.counters = carried.counters
	}
	j.behind = len(newer.usage) > 0
	j.Hurry()
}

// History gives the unsaved entries that a query wants, for a device that is now in a group.
func (j *Journal) History(query store.HistoryQuery, group devices.GroupName) store.LiveHistory {
	live := store.LiveHistory{Group: group}
	for _, p := range j.unsaved.history {
		if entry := p.entry(); query.Keeps(&entry, group) {
			live.Unsaved = append(live.Unsaved, entry)
		}
	}
	return live
}
