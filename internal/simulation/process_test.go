package simulation

import (
	"errors"
	"log/slog"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

const (
	prefix = "tapwheel/site/"
	// maxRounds is far more work than one instant can hold.
	maxRounds = 10_000
)

var profiles = must(devices.LoadProfiles("tapwheel/site", nil))

// process is one run of the gateway: all that a crash destroys.
type process struct {
	core        *gateway.Core
	waiting     []*exchange // submitted, and in no commit yet
	committing  bool
	commitBegan time.Duration
	commitErr   error // of the latest commit
}

// disk is a real database, with faults put in front of it.
type disk struct {
	dir        string
	db         *store.Store
	full, slow bool
	crashAt    commitPhase
	// heldClock is a clock record that counts as written. Most commits hold
	// nothing else and only a start reads it, so it is passed on then.
	heldClock *store.ClockRecord
}

type commitPhase int

const (
	beforeWrite commitPhase = iota + 1
	afterWrite
	afterAnswer
)

var errDiskFull = errors.New("database or disk is full")

func (d *disk) write(batch store.Batch) {
	if batch.Clock != nil {
		d.heldClock, batch.Clock = batch.Clock, nil
	}
	must(0, d.db.Commit(&batch))
}

// load reads what a start finds. The database stays open through crashes,
// since a store keeps no state in memory and opening one is slow.
func (d *disk) load() *store.Snapshot {
	if d.db == nil {
		d.db = must(store.Open(d.dir))
	}
	must(0, d.db.Commit(&store.Batch{Clock: d.heldClock}))
	return must(d.db.Load())
}

func (d *disk) close() {
	if d.db != nil {
		must(0, d.db.Close())
	}
}

func (w *world) clocks() gateway.Now {
	return gateway.Now{Wall: w.wall(), Elapsed: w.now, Asleep: w.asleep}
}

func (w *world) tellTime() {
	if w.process != nil {
		w.process.core.SetTime(w.clocks())
	}
}

func (w *world) start() {
	if w.process != nil {
		return
	}
	settings := gateway.Settings{
		ID: "site", HasCloud: true, Zone: w.model.zone, Log: slog.New(slog.DiscardHandler),
		Policy: devices.DefaultPolicy, Profiles: profiles, Staggers: map[devices.CircuitName]time.Duration{},
	}
	for _, name := range w.model.siteCalendars {
		settings.Calendars = append(settings.Calendars, schedule.CalendarName(name))
	}
	for name, stagger := range staggers {
		settings.Staggers[devices.CircuitName(name)] = stagger
	}
	w.process = &process{core: must(gateway.NewCore(settings, w.disk.load(), w.clocks(), w.machine))}
	w.model.started(w.moment(), w.machine.BootID, w.machine.HasRTC, w.machine.Synchronised)
	w.note("gateway starts (clock trusted: %v)", w.model.trusted)
	w.after(w.latency(), w.connectLocal)
	w.after(w.latency(), w.connectCloud)
}

func (w *world) crash() {
	p := w.process
	if p == nil {
		return
	}
	w.note("gateway crashes")
	if w.model.lostWrites = p.committing || p.commitErr != nil; w.model.lostWrites {
		clear(w.cloud.alerts) // what the disk never got cannot be followed up
	}
	w.process = nil
	w.local.drop()
	w.cloud.drop()
	w.after(w.outage(), w.start)
}

// settle does all that the gateway has to do at this instant.
func (w *world) settle() {
	if w.process == nil {
		return
	}
	w.tellTime()
	w.model.tend(w.moment())
	for rounds := 0; w.advance() || w.sendCommand() || w.beginCommit() || w.publish(); rounds++ {
		if rounds > maxRounds {
			w.fail("the gateway comes to rest", "it is still busy after %d rounds", rounds)
		}
	}
	w.check(always)
}

func (w *world) advance() bool {
	due := w.process.core.UntilWork() == 0
	if due {
		w.process.core.Advance()
	}
	return due
}

// beginCommit puts a commit's phases on the agenda, so that anything can come between them.
func (w *world) beginCommit() bool {
	p := w.process
	batch := p.core.BeginCommit()
	if batch == nil {
		return false
	}
	p.committing, p.commitBegan = true, w.now
	draft := w.model.beginWrite(w.moment())
	if batch.Clock != nil {
		draft.record = clockRecord{w.wall(), w.machine.BootID}
	}
	for _, x := range p.waiting {
		x.expected = new(w.model.stage(draft, x.request, w.moment()))
		if x.expected.changed > 0 {
			w.model.writing.locks = append(w.model.writing.locks, x.locks()...)
		}
	}
	p.waiting = nil
	w.after(w.diskDelay(), func() {
		if !w.survives(p, beforeWrite) {
			return
		}
		var err error
		if w.disk.full {
			err = errDiskFull
		} else {
			w.disk.write(*batch)
			w.model.durable = draft
		}
		w.after(w.diskDelay(), func() { w.endCommit(p, err) })
	})
	return true
}

func (w *world) endCommit(p *process, err error) {
	if !w.survives(p, afterWrite) {
		return
	}
	p.commitErr = err
	w.model.endWrite(err == nil)
	p.core.EndCommit(err)
	p.committing = false
	if w.disk.crashAt == afterAnswer {
		w.settle()
		w.survives(p, afterAnswer)
	}
}

func (w *world) survives(p *process, phase commitPhase) bool {
	if w.process == p && w.disk.crashAt == phase {
		w.disk.crashAt = 0
		w.note("a commit is cut %s", [...]string{beforeWrite: "before its write", afterWrite: "after its write", afterAnswer: "after its answers"}[phase])
		w.crash()
	}
	return w.process == p
}

func (w *world) diskDelay() time.Duration {
	switch {
	case w.calm:
		return 0
	case w.disk.slow:
		return w.upTo(12 * time.Second)
	}
	return w.upTo(20 * time.Millisecond)
}
