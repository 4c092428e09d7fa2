package gateway

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// MaxDevices is the most devices that one gateway keeps.
const MaxDevices = 250_000

// extraReach bounds the work of a request that names large groups again and again.
const extraReach = 20_000

// draft is the next commit: the live state as the requests staged so far would
// leave it. Nothing in it takes effect until it is on disk.
type draft struct {
	core    *Core
	batch   store.Batch
	counts  counts
	applied map[store.Digest]struct{}
	// claims counts the devices that each command topic gains or loses.
	claims map[string]int
	// ends holds what requests end in each device's memory.
	ends map[devices.ID]ending
	// overrides holds the lists that requests change.
	overrides map[devices.ID]*store.Overrides
	// joined has at least the devices that each group gains.
	joined map[devices.GroupName][]devices.ID
	// uses counts the schedules that each calendar gains or loses.
	uses map[schedule.CalendarName]int
	// carried counts the first entries of the batch's history, which no request made.
	carried int
	// held has the locks that took hold while the draft was being written.
	held map[devices.ID]*store.Lock
	// firstClearing is where its letters about deleted devices start in the outbox.
	firstClearing int64

	// Of the request being staged:
	source store.Source
	// blind says that it may have waited in a queue, and does not say what its sender had seen.
	blind   bool
	reached int // members of groups, counted each time
	slips   slips
	outcome Outcome
	subject devices.ID // the device that it last named
	undo    []func()
	item    int // the index of the change being staged
	claimed []claim
}

type counts struct{ devices, groups, calendars int }

// claim is a command topic that a change gave to a device.
type claim struct {
	topic  string
	device devices.ID
	item   int
}

func (c *Core) newDraft() *draft {
	d := &draft{core: c, counts: counts{len(c.byID), len(c.groups.schedules), len(c.calendars.byName)}, batch: store.Batch{
		Groups:    map[devices.GroupName]*schedule.Schedule{},
		Calendars: map[schedule.CalendarName]*schedule.Calendar{},
		Devices:   map[devices.ID]*store.DeviceRow{},
		Releases:  map[string]*store.Release{},
		Revisions: map[store.Target]store.Revision{},
		Alerts:    map[store.AlertKey]*store.Alert{},
	}}
	d.applied, d.claims = map[store.Digest]struct{}{}, map[string]int{}
	d.ends, d.held = map[devices.ID]ending{}, map[devices.ID]*store.Lock{}
	d.overrides, d.joined = map[devices.ID]*store.Overrides{}, map[devices.GroupName][]devices.ID{}
	d.uses = map[schedule.CalendarName]int{}
	return d
}

// stage adds all of a request's changes, or none.
func (d *draft) stage(r Request) *Error {
	d.source, d.outcome, d.subject, d.undo = r.Source, Outcome{}, "", d.undo[:0]
	d.blind, d.reached, d.slips = r.Source.Queued(), 0, slips{typed: r.Source == SourceCommandLine && r.Verb != VerbImport}
	if d.outcome.Duplicate = d.isRepeat(r.Digest); d.outcome.Duplicate {
		return nil
	}
	counts, history := d.counts, len(d.batch.History)
	err := d.stageChanges(r.Changes)
	if err == nil {
		if len(r.Changes) > 0 {
			d.noteApplied(r.Digest)
		}
		return nil
	}
	for _, undo := range slices.Backward(d.undo) {
		undo()
	}
	d.counts, d.batch.History = counts, d.batch.History[:history]
	if r.Listed {
		err.Field = strings.TrimSuffix(fmt.Sprintf("items[%d].%s", d.item, err.Field), ".")
	}
	return err
}

func (d *draft) stageChanges(changes []Change) *Error {
	if unmet := d.unmet(changes); len(unmet) > 0 {
		d.item = unmet[0].Item
		return unmet[0].Error
	}
	d.claimed = d.claimed[:0]
	for i, change := range changes {
		d.item = i
		if err := cmp.Or(change.stage(d), d.checkLimits()); err != nil {
			return err
		}
	}
	// Topics are checked last, so that two devices can swap theirs.
	for item, err := range d.conflicts() {
		d.item = item
		return err
	}
	d.passHolds()
	d.warnOfGroups()
	return nil
}

// passHolds keeps a plug that was pressed off from starting under another device's name.
func (d *draft) passHolds() {
	for _, claim := range d.claimed {
		u, row := d.core.byTopic[claim.topic], d.device(claim.device)
		if u != nil && row != nil && u.ID != row.ID && u.memory.Hold.Is(devices.Off) && d.core.commandTopic(row.Address) == claim.topic {
			row.Hold = u.memory.Hold
			put(d, d.batch.Devices, row.ID, row)
		}
	}
}

// conflicts yields the changes that leave two devices on one command topic, the latest first.
func (d *draft) conflicts() iter.Seq2[int, *Error] {
	return func(yield func(int, *Error) bool) {
		for _, claim := range slices.Backward(d.claimed) {
			owners := d.claims[claim.topic]
			if u := d.core.byTopic[claim.topic]; u != nil && !u.orphan {
				owners++
			}
			if owners > 1 && !yield(claim.item, refuse(CodeConflict, "topic", "topic.taken", claim.topic)) {
				return
			}
		}
	}
}

func (d *draft) checkLimits() *Error {
	if limit := d.counts.devices + extraReach; d.reached > limit {
		return refuse(CodeTooLarge, "group", "limit.reach", limit)
	}
	if d.counts.groups > MaxGroups {
		return refuse(CodeTooLarge, "group", "limit.groups", MaxGroups)
	}
	if d.counts.calendars > MaxCalendars {
		return refuse(CodeTooLarge, "name", "limit.calendars", MaxCalendars)
	}
	if d.counts.devices > MaxDevices {
		return refuse(CodeTooLarge, "device", "limit.devices", MaxDevices)
	}
	if orphans := len(d.core.units) - len(d.core.byID); orphans > MaxDevices && d.outcome.Created > 0 {
		return refuse(CodeTooLarge, "device", "limit.orphans", orphans)
	}
	return nil
}

// put sets a key in one of the draft's maps, so that a refusal can take it back.
func put[K comparable, V any](d *draft, m map[K]V, key K, value V) {
	old, had := m[key]
	d.undo = append(d.undo, func() {
		if had {
			m[key] = old
		} else {
			delete(m, key)
		}
	})
	m[key] = value
}
