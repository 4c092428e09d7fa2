package gateway

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/wheel"
)

// The kinds of entry in the history: first the changes, then what followed.
const (
	EntrySchedule store.EntryKind = "schedule"
	EntryDevice   store.EntryKind = "device"
	EntryCalendar store.EntryKind = "calendar"
	EntryOverride store.EntryKind = "override"
	EntryLock     store.EntryKind = "lock"
	EntryUnlock   store.EntryKind = "unlock"
	EntryDelete   store.EntryKind = "delete"

	EntryStart     store.EntryKind = "start"
	EntryCommand   store.EntryKind = "command"
	EntryConfirmed store.EntryKind = "confirmed"
	EntryPress     store.EntryKind = "press"
	EntryAlert     store.EntryKind = "alert"
	EntryCleared   store.EntryKind = "cleared"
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

// history holds the entries that the disk lacks. They travel with other
// commits, and wait for one as long as the clock's record does.
type history struct {
	unsaved []store.Entry
	due     bool
	timer   wheel.Handle
	trim    trim
}

func (h *history) ring(*Core) { h.due = len(h.unsaved) > 0 }

// trim orders old history and usage dropped.
type trim struct {
	due   bool
	timer wheel.Handle
}

func (t *trim) ring(c *Core) {
	t.due = true
	t.postpone(c)
}

func (t *trim) postpone(c *Core) { c.arm(&t.timer, t, c.uptime+trimEvery) }

func (c *Core) record(entry store.Entry) {
	h := &c.history
	if len(h.unsaved) == 0 {
		c.arm(&h.timer, h, c.uptime+recordEvery)
	}
	entry.At = c.now.Wall
	h.unsaved = bounded(append(h.unsaved, entry))
}

// bounded makes room when the disk has taken nothing for long. Changes are the last to go.
func bounded(entries []store.Entry) []store.Entry {
	if len(entries) <= store.MaxHistory {
		return entries
	}
	const kept = store.MaxHistory / 10 * 9
	excess := len(entries) - kept
	return latest(slices.DeleteFunc(entries, func(e store.Entry) bool {
		if e.Source != "" {
			return false
		}
		excess--
		return excess >= 0
	}), kept)
}

// latest sheds the oldest items beyond a limit.
func latest[T any](items []T, limit int) []T { return items[max(0, len(items)-limit):] }

// historyDue lets a burst of commands go out before its history is written, as far as memory allows.
func (c *Core) historyDue() bool {
	unsaved := len(c.history.unsaved) + len(c.usage.unsaved)
	return c.history.due || unsaved >= 4*historyBatch || (unsaved >= historyBatch && !c.burst.on)
}

func (d *draft) addHistory() {
	c, h := d.core, &d.core.history
	d.batch.History, d.carried = h.unsaved, len(h.unsaved)
	h.unsaved, h.due = nil, false
	if d.batch.Trim, h.trim.due = h.trim.due, false; d.batch.Trim && c.trust.trusted {
		d.batch.ForgetBefore = c.now.Wall.Add(-historyAge)
	}
}

// keepHistory takes back what a failed commit carried, without its refused changes.
func (c *Core) keepHistory(d *draft) {
	h := &c.history
	h.unsaved = bounded(slices.Concat(d.batch.History[:d.carried], h.unsaved))
	h.due = len(h.unsaved) > 0
}

// changed counts an item, and puts its entry in the same commit.
func (d *draft) changed(entry store.Entry) {
	entry.At, entry.Source = d.core.now.Wall, d.source
	d.batch.History = append(d.batch.History, entry)
	d.outcome.Changed++
}

// recordCommand leaves out retries, repeats that could change nothing, and the
// corrections of a device that chatters.
func (c *Core) recordCommand(u *unit) {
	wanted, reported := u.relay.Wanted(), u.relay.Reported()
	corrects := !u.awaited && reported != wanted && reported != devices.None
	if wanted != u.recorded || (corrects && !u.relay.Chattering(c.uptime)) {
		u.recorded, u.awaited = wanted, true
		c.record(store.Entry{Kind: EntryCommand, Device: u.ID, State: wanted, Reason: u.reason})
	}
}

func (c *Core) recordConfirmation(u *unit) {
	if u.awaited && u.relay.Confirmed() {
		u.awaited = false
		c.record(store.Entry{Kind: EntryConfirmed, Device: u.ID, State: u.relay.Wanted()})
	}
}

// History gives the latest entries, stored or not, oldest first. For a device
// they include those of the whole site, and of each group while it was a member.
func (g *Gateway) History(query store.HistoryQuery) ([]store.Entry, error) {
	var zone *time.Location
	query.Live = func(pin func()) (live store.LiveHistory) {
		g.betweenCommits(pin, func(c *Core) { live, zone = c.liveHistory(query), c.settings.Zone })
		return live
	}
	entries, err := g.store.History(query)
	for i := range entries {
		entries[i].At = entries[i].At.In(zone)
	}
	return entries, err
}

func (c *Core) liveHistory(query store.HistoryQuery) (live store.LiveHistory) {
	if u := c.byID[query.Device]; u != nil {
		live.Group = u.Group
	}
	for i := range c.history.unsaved {
		if entry := &c.history.unsaved[i]; query.Keeps(entry, live.Group) {
			live.Unsaved = append(live.Unsaved, *entry)
		}
	}
	return live
}

// betweenCommits pins a read of the store and views the core while no commit
// is under way, so that nothing is seen twice or missed. It does not wait out
// a stuck disk, and then misses what is being written.
func (g *Gateway) betweenCommits(pin func(), view func(*Core)) {
	var stuck bool
	g.View(func(c *Core) { stuck = c.writes.stuck })
	if !stuck {
		held, done := make(chan struct{}), make(chan struct{})
		defer close(done)
		go func() {
			g.committing.Lock()
			defer g.committing.Unlock()
			close(held)
			<-done
		}()
		select {
		case <-held:
		case <-time.After(stuckAfter / 2): // a commit that replaces a damaged file waits for this read
		}
	}
	pin()
	g.View(view)
}

// Flush writes the history and usage that are unsaved, as a backup needs. If
// that fails, the storage alert says so.
func (g *Gateway) Flush() {
	g.View((*Core).closeTallies)
	<-g.Submit(Request{}) // any commit takes all that is unsaved
}
