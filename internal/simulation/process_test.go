package simulation

import (
	"cmp"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/store"
)

// maxRounds is far more work than one instant can hold.
const maxRounds = 10_000

// process is one run of the gateway: all that a crash destroys.
type process struct {
	core    *gateway.Core
	waiting []*exchange // submitted, and in no commit yet
	commit  *commit     // nil between commits
	failed  bool        // the latest commit did
}

// disk is a real database, with faults put in front of it.
type disk struct {
	dir        string
	db         *store.Store
	full, slow bool
	crashAt    commitPhase
	// held is the sum of commits that count as written. Most hold only the gateway's
	// own notes, which nothing reads before a start or a backup, so they share a transaction.
	held store.Batch
}

func (d *disk) write(b store.Batch) {
	h := &d.held
	outbox, joins := joined(h.Outbox, b.Outbox)
	if !joins {
		d.flush()
	}
	alerts := h.Alerts
	if alerts == nil {
		alerts = map[store.AlertKey]*store.Alert{}
	}
	for key, alert := range b.Alerts {
		if alerts[key] = nil; alert != nil {
			alerts[key] = new(*alert)
		}
	}
	rest := b
	rest.Clock, rest.Alerts, rest.History, rest.Usage, rest.Outbox = nil, nil, nil, nil, outboxChange{}
	b.Clock, b.Alerts, b.History, b.Usage, b.Outbox = cmp.Or(b.Clock, h.Clock), alerts, append(h.History, b.History...), append(h.Usage, b.Usage...), outbox
	if d.held = b; !rest.Empty() {
		d.flush()
	}
}

type outboxChange = store.SequenceChange[store.OutboxItem]

// joined gives one change that does the work of two, or else the second.
func joined(first, second outboxChange) (outboxChange, bool) {
	kept := store.NewSequence(first.Add)
	kept.DropBelow(second.DropBelow)
	if second.Add.First < first.DropBelow || (len(kept.Items) > 0 && second.Add.First != kept.End()) {
		return second, false
	}
	second.Add.First -= int64(len(kept.Items))
	second.Add.Items, second.DropBelow = append(kept.Items, second.Add.Items...), max(first.DropBelow, second.DropBelow)
	return second, true
}

func (d *disk) flush() {
	must(0, d.db.Commit(&d.held))
	d.held = store.Batch{}
}

// load reads what a start finds. The database stays open through crashes,
// since a store keeps no state in memory and opening one is slow.
func (d *disk) load() *store.Snapshot {
	if d.db == nil {
		d.db = must(store.Open(d.dir))
	}
	d.flush()
	return must(d.db.Load())
}

func (d *disk) close() {
	if d.db != nil {
		d.flush()
		must(0, d.db.Close())
	}
	d.db = nil
}

func (w *world) clocks() clock.Now {
	return clock.Now{Wall: w.wall(), Elapsed: w.now, Asleep: w.asleep}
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
	w.process = &process{core: must(gateway.NewCore(w.settings(w.config), w.disk.load(), w.clocks(), w.machine))}
	if w.config.id != w.model.config.id {
		clear(w.cloud.retained)
	}
	w.orders, w.model.config = w.storedOrders.restarted(), w.config
	w.model.started(w.moment(), w.machine.BootID, w.machine.HasRTC, w.machine.Synchronised)
	for _, d := range w.devices {
		if debt := w.model.debts[d.id]; d.cameOnAlone && w.model.lostWrites {
			debt.owed, d.awaitsOff = false, false
			w.model.debts[d.id] = debt
		}
	}
	w.note("gateway starts (clock trusted: %v)", w.model.trusted)
	w.check(onceStored)
	w.after(w.latency(), w.connectLocal)
	w.after(w.latency(), w.connectCloud)
}

func (w *world) crash() {
	p := w.process
	if p == nil {
		return
	}
	w.check(onceStored)
	w.note("gateway crashes")
	if w.model.lostWrites = p.commit != nil || p.failed; w.model.lostWrites {
		clear(w.cloud.alerts) // what the disk never got cannot be followed up
	}
	w.loseRecentOffs()
	w.loseUnstoredConfig()
	if p.commit != nil && p.commit.written {
		w.conclude(p) // nobody hears these answers, but they say what is on the disk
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
	w.work(w.advance)
	clear(w.model.claims)
	for _, id := range w.model.live.owners {
		w.observe(id)
	}
	w.tendOrders()
	w.model.tend(w.moment())
	w.work(func() bool { return w.advance() || w.sendCommand() || w.beginCommit() || w.publish() })
	for id, claim := range w.model.claims {
		if claim.reason == "budget" { // it may have got room as its off was about to go, and now awaits its turn
			w.observe(id)
		}
	}
	w.model.tend(w.moment())
	w.check(always)
}

func (w *world) work(step func() bool) {
	for rounds := 0; step(); rounds++ {
		if rounds > maxRounds {
			w.fail("the gateway comes to rest", "it is still busy after %d rounds", rounds)
		}
	}
}

func (w *world) advance() bool {
	due := w.process.core.UntilWork() == 0
	if due {
		w.process.core.Advance()
	}
	return due
}

var states = map[devices.State]state{devices.On: on, devices.Off: off}

// observe asks the gateway what it wants of a device.
func (w *world) observe(id string) api.DeviceStatus {
	status, exists := w.process.core.DeviceStatus(devices.ID(id))
	if exists {
		w.model.claims[id] = wish{state: states[status.Wanted], reason: string(status.Reason), anyUntil: true}
	}
	return status
}
