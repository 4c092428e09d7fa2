package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

// The limits of one gateway.
const (
	MaxDevices   = 250_000
	MaxGroups    = 10_000 // that have a schedule
	MaxCalendars = 200
)

// extraReach bounds the work of a request that names large groups again and again.
const extraReach = 20_000

// Draft is the next commit: the live state as the requests staged so far would
// leave it. Nothing in it takes effect until it is on disk.
type Draft struct {
	reader
	counts  counts
	applied map[store.Digest]struct{}
	claims  map[string]tenure // by command topic
	// ends holds what requests end in each device's memory.
	ends map[devices.ID]ending
	// overrides holds the lists that requests change.
	overrides map[devices.ID]*store.Overrides
	// uses counts the schedules that each calendar gains or loses.
	uses map[schedule.CalendarName]int

	// Of the request being staged:
	source store.Source
	by     string
	// blind says that it may have waited in a queue, and does not say what its sender had seen.
	blind   bool
	reached int // members of groups, counted each time
	slips   slips
	outcome api.Outcome
	subject devices.ID // the device that it last named
	undo    []func()
	item    int // the index of the change being staged
	claimed []claim
	moved   map[devices.ID]bool
	touched []api.Target
}

type counts struct{ devices, groups, calendars int }

// tenure counts the devices that a command topic gains or loses, and names the last that it gained.
type tenure struct {
	gained int
	last   devices.ID
}

// claim is a command topic that a change gave to a device.
type claim struct {
	topic  string
	device devices.ID
	item   int
}

// Trial starts a draft that holds nothing.
func (c *Catalog) Trial() *Draft {
	count, _ := c.devices.Count()
	return &Draft{
		reader: reader{state: c.state, joined: map[devices.GroupName][]devices.ID{}, Batch: store.Batch{
			Groups:    map[devices.GroupName]*schedule.Schedule{},
			Calendars: map[schedule.CalendarName]*schedule.Calendar{},
			Devices:   map[devices.ID]*store.DeviceRow{},
			Releases:  map[string]*store.Release{},
			Vacated:   map[string]*store.Vacated{},
			Revisions: map[store.Target]store.Revision{},
		}},
		counts:  counts{count, len(c.groups), len(c.calendars)},
		applied: map[store.Digest]struct{}{}, claims: map[string]tenure{}, uses: map[schedule.CalendarName]int{},
		moved: map[devices.ID]bool{}, ends: map[devices.ID]ending{}, overrides: map[devices.ID]*store.Overrides{},
	}
}

// Staged is what came of a request.
type Staged struct {
	Refusal  *api.Error
	Outcome  api.Outcome
	Warnings []api.Warning
	// Subject is the device that it last named.
	Subject devices.ID
	// Reached counts the members of the groups that it named.
	Reached int
}

// Applies says that the request is neither refused nor a repeat.
func (s Staged) Applies() bool { return s.Refusal == nil && !s.Outcome.Duplicate }

// Stage adds all of a request's changes, or none.
func (d *Draft) Stage(r api.Request) Staged {
	refusal := d.stage(r)
	return Staged{refusal, d.outcome, d.slips.first(r.Verb), d.subject, d.reached}
}

func (d *Draft) stage(r api.Request) *api.Error {
	d.source, d.by, d.outcome, d.subject, d.undo = r.Source, r.Name, api.Outcome{}, "", d.undo[:0]
	d.reached, d.slips = 0, slips{typed: r.Source == api.SourceCommandLine && r.Verb != api.VerbImport}
	d.touched = nil
	d.repeats.delivered(r.Delivery)
	if d.outcome.Duplicate = d.IsRepeat(&r); d.outcome.Duplicate {
		return nil
	}
	counts, history := d.counts, len(d.Batch.History)
	err := d.stageChanges(r.Changes)
	if err == nil {
		if len(r.Changes) > 0 {
			d.noteApplied(cmp.Or(r.Digest, r.Delivery.Mark))
		}
		return nil
	}
	for _, undo := range slices.Backward(d.undo) {
		undo()
	}
	d.counts, d.Batch.History, d.touched = counts, d.Batch.History[:history], nil
	if r.Listed {
		err.Field = strings.TrimSuffix(fmt.Sprintf("items[%d].%s", d.item, err.Field), ".")
	}
	return err
}

func (d *Draft) stageChanges(changes []api.Change) *api.Error {
	if unmet := d.unmet(changes); len(unmet) > 0 {
		d.item = unmet[0].Item
		return unmet[0].Error
	}
	d.claimed, d.moved, d.Batch.History = d.claimed[:0], map[devices.ID]bool{}, slices.Grow(d.Batch.History, len(changes))
	for i, change := range changes {
		d.item = i
		changed := d.outcome.Changed
		if err := cmp.Or(d.stageChange(change), d.checkLimits()); err != nil {
			return err
		}
		if d.outcome.Changed > changed {
			d.touch(change.Target())
		}
	}
	// Topics are checked last, so that two devices can swap theirs.
	for item, err := range d.conflicts() {
		d.item = item
		return err
	}
	if err := d.passOffs(); err != nil {
		return err
	}
	d.warnOfGroups()
	return nil
}

func (d *Draft) stageChange(change api.Change) *api.Error {
	plain, etag, _ := api.Condition(change)
	d.blind = d.source.Queued() && etag == ""
	switch c := plain.(type) {
	case api.SetSchedule:
		return d.stageSchedule(c)
	case api.SetDevice:
		return d.stageDevice(c)
	case api.SetCalendar:
		return d.stageCalendar(c)
	case api.SetSite:
		return d.stageSite(c)
	case api.SetOverride:
		return d.stageOverride(c)
	case api.SetLock:
		return d.stageLock(c)
	case api.DeleteDevice:
		return d.deleteDevice(c)
	case api.DeleteGroupSchedule:
		return d.deleteGroupSchedule(c)
	case api.DeleteCalendar:
		return d.deleteCalendar(c)
	}
	panic(fmt.Sprintf("no verb stages a %T", plain))
}

// changed counts an item, and puts its entry in the same commit.
func (d *Draft) changed(entry store.Entry) {
	entry.At, entry.Source, entry.By = d.clock.Wall, d.source, d.by
	d.Batch.History = append(d.Batch.History, entry)
	d.outcome.Changed++
}

// put sets a key in one of the draft's maps, so that a refusal can take it back.
func put[K comparable, V any](d *Draft, m map[K]V, key K, value V) {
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
