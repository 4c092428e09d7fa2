package simulation

import (
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"sort"
	"time"

	"github.com/tapwheel/tapwheel/gateway/clock"
)

const (
	day = 24 * time.Hour
	// calmLength outlasts the longest back-off.
	calmLength = 12 * time.Minute
)

// firstDays start ordinary weeks, and weeks in which one of the zones changes its clocks.
var firstDays = []string{"2026-03-04", "2026-03-25", "2026-04-01", "2026-06-10", "2026-09-02", "2026-10-01", "2026-10-21", "2026-10-28", "2026-12-28"}

// Each id has a native plug of its own. The others go to whichever device names their topic.
var (
	deviceIDs    = []string{"lobby", "gym", "9999", "三楼"}
	shellyTopics = []string{"shellies/a", "shellies/b", "shellies/c"}
	acmeTopic    = "acme-1"
)

// world is one site. Everything in it happens on one goroutine, in the order of its agenda.
type world struct {
	rand   *rand.Rand
	agenda []event
	notes  []note
	calm   bool

	calmSince, lastPause time.Duration
	starts               map[string]start

	epoch   time.Time     // the true time at the start
	now     time.Duration // since then
	skew    time.Duration // how wrong the machine's clock is
	asleep  time.Duration
	machine clock.Machine

	process *process // nil while the gateway is down
	disk    disk
	local   localBroker
	cloud   cloudBroker
	devices []*device
	sent    []request // today's, which the back end may repeat
	model   *model

	config config  // for the next start
	backup *backup // the latest

	writer               author // of the request that is being made
	ticks                tick
	orders, storedOrders orders
	spareOrders          orders // room for tendOrders
	heldSince            map[author]tick
	storedConfig         config   // the one under which the last commit was written
	leftOff              []string // addresses that the requests just answered must not switch on

	actions    []weighted[func(*world)] // this week's mix
	generators []weighted[generator]
	focus      string // the device that today's trouble is mostly about
}

type event struct {
	at time.Duration
	do func()
	// aside says that it leaves nothing to settle: it reaches neither the gateway nor the model, or settles by itself.
	aside bool
}

func newWorld(seed int, dir string) *world {
	w := &world{heldSince: map[author]tick{}, rand: rand.New(rand.NewPCG(uint64(seed), 0)), disk: disk{dir: dir}}
	w.epoch = must(time.Parse(time.DateOnly, pick(w, firstDays...))).Add(w.upTo(day))
	w.machine = clock.Machine{BootID: "0", HasRTC: w.oneIn(2)}
	w.model = newModel(must(time.LoadLocation(pick(w, "Asia/Shanghai", "Europe/London"))))
	w.model.siteCalendars = pick(w, nil, []string{"cn"}, []string{"school", "cn"})
	w.cloud = cloudBroker{inbound: pipe{aside: true}, retained: map[string][]byte{}, alerts: map[string]heardEvent{}}
	w.config = config{gatewayIDs[0], editions[0]}
	w.actions, w.generators = remix(w, actions), remix(w, generators)
	for _, gatewayID := range gatewayIDs {
		for _, id := range deviceIDs {
			w.install(id, gatewayID)
		}
	}
	for _, topic := range shellyTopics {
		w.install(topic, "")
	}
	for _, edition := range editions {
		w.install(acmeTopic, edition)
	}
	return w
}

// install adds the plug that an address reaches under a gateway id or an edition, or with "" under any.
func (w *world) install(address, under string) {
	d := &device{id: plugAt(address, under), address: address, announces: !isNative(address) || !w.oneIn(3), retains: w.oneIn(2)}
	for _, twin := range w.devices {
		if twin.address == address {
			d.announces = twin.announces
		}
	}
	d.wire(under)
	w.devices = append(w.devices, d)
	w.model.plugs[d.id] = new(plugView)
}

func (w *world) wall() time.Time { return w.epoch.Add(w.now + w.skew) }

func (w *world) runWeek() error { return w.run(w.week) }

// run gives the invariant that a story broke, if any.
func (w *world) run(story func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case violation:
			err = cause
			w.note("the orders are %v, and the devices %v", w.orders, w.model.live.owners)
		default:
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
		w.disk.close()
	}()
	story()
	return nil
}

func (w *world) week() {
	w.model.heats, w.starts = w.oneIn(2), map[string]start{}
	w.heal()
	for range 7 {
		w.crowd()
		w.storm()
		w.note("-- calm")
		w.calm, w.calmSince = true, w.now
		w.heal()
		w.runFor(calmLength)
		w.check(onceStored)
		w.check(onceCalm)
	}
}

// storm is a day of actions. They come in bursts, so that they overlap.
func (w *world) storm() {
	w.calm, w.sent, w.focus = false, nil, pick(w, deviceIDs...)
	for end := w.now + day - calmLength; w.now < end; {
		w.act()
		w.runFor(min(max(0, end-w.now), w.upTo(pick(w, 0, 50*time.Millisecond, 3*time.Second, time.Minute, 20*time.Minute, 5*time.Hour))))
	}
}

func (w *world) after(wait time.Duration, do func()) { w.plan(event{at: w.now + wait, do: do}) }

func (w *world) asideAfter(wait time.Duration, do func()) { w.plan(event{w.now + wait, do, true}) }

func (w *world) plan(e event) {
	i := sort.Search(len(w.agenda), func(i int) bool { return w.agenda[i].at > e.at })
	w.agenda = slices.Insert(w.agenda, i, e)
}

// runFor jumps from one thing to the next. It stops at the model's edges too,
// so that a gateway which sleeps through one is caught at that instant.
func (w *world) runFor(length time.Duration) {
	end := w.now + length
	for w.settle(); w.now < end || (len(w.agenda) > 0 && w.agenda[0].at <= end); {
		next := end
		if w.process != nil {
			next = min(next, w.now+w.process.core.UntilWork())
			if edge := w.firstEdge(); !edge.IsZero() {
				next = min(next, w.now+edge.Sub(w.wall()))
			}
		}
		if len(w.agenda) == 0 || w.agenda[0].at > next {
			w.now = next
			w.settle()
			continue
		}
		due := w.agenda[0]
		w.agenda, w.now = w.agenda[1:], max(w.now, due.at)
		w.tellTime()
		if due.do(); !due.aside || w.now >= next {
			w.settle()
		}
	}
}

// firstEdge is the next edge of any schedule or order; zero if there is none.
func (w *world) firstEdge() (first time.Time) {
	now := w.wall()
	consider := func(edge time.Time) {
		if edge.After(now) && (first.IsZero() || edge.Before(first)) {
			first = edge
		}
	}
	for _, o := range w.orders {
		consider(o.from)
		consider(o.until)
	}
	for _, e := range w.model.live.entries {
		if e.scheduled() {
			_, edge := e.schedule.at(now)
			consider(edge)
		}
	}
	return first
}

func (w *world) someID() string { return pick(w, w.focus, pick(w, deviceIDs...)) }

func (w *world) moment() moment { return moment{w.wall(), w.now} }

func (w *world) oneIn(n int) bool { return w.rand.IntN(n) == 0 }

// upTo gives whole milliseconds, which is the grain of the gateway's timers.
func (w *world) upTo(limit time.Duration) time.Duration {
	return time.Duration(w.rand.Int64N(int64(limit) + 1)).Truncate(time.Millisecond)
}

// outage is how long something stays broken.
func (w *world) outage() time.Duration {
	return w.upTo(pick(w, time.Second, 20*time.Second, 10*time.Minute, 4*time.Hour))
}

func (w *world) latency() time.Duration {
	if w.calm {
		return 0
	}
	return w.upTo(pick(w, 0, 0, 20*time.Millisecond, 200*time.Millisecond, 4*time.Second))
}

// pipe delays what goes through it, and keeps the order.
type pipe struct {
	busyUntil time.Duration
	aside     bool // as each arrival is
}

func (p *pipe) send(w *world, arrive func()) {
	p.busyUntil = max(p.busyUntil, w.now+w.latency())
	w.plan(event{p.busyUntil, arrive, p.aside})
}

func pick[T any](w *world, choices ...T) T { return choices[w.rand.IntN(len(choices))] }

// weighted is a row of a table from which to draw.
type weighted[T any] struct {
	weight int
	value  T
}

func draw[T any](w *world, table []weighted[T]) (drawn T) {
	total := 0
	for _, row := range table {
		if total += row.weight; w.rand.IntN(total) < row.weight {
			drawn = row.value
		}
	}
	return drawn
}

// remix makes some rows of a table common and leaves others out, so that rare pairs meet in some weeks.
func remix[T any](w *world, table []weighted[T]) (mixed []weighted[T]) {
	for _, row := range table {
		if factor := pick(w, 0, 1, 1, 1, 3); factor > 0 {
			mixed = append(mixed, weighted[T]{row.weight * factor, row.value})
		}
	}
	return mixed
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// note is a line of the transcript, formatted only if it is shown.
type note struct {
	wall   time.Time
	format string
	args   []any
}

func (w *world) note(format string, args ...any) {
	w.notes = append(w.notes, note{w.wall(), format, args})
}

func (w *world) transcript(last int) (lines []string) {
	for _, n := range w.notes[max(0, len(w.notes)-last):] {
		lines = append(lines, n.wall.In(w.model.zone).Format("Mon 2006-01-02 15:04:05.000Z07  ")+fmt.Sprintf(n.format, n.args...))
	}
	return lines
}
