package simulation

import "time"

const clockGrace = 30 * time.Minute

type state string

const (
	none state = ""
	off  state = "off"
	on   state = "on"
)

func stateOf(isOn bool) state {
	if isOn {
		return on
	}
	return off
}

type moment struct {
	wall    time.Time
	elapsed time.Duration
}

type clockRecord struct {
	seen    time.Time
	boot    string
	doubted time.Duration // how long the clock had been untrusted
}

// model says what should be stored and wanted, from what the gateway was told.
type model struct {
	zone          *time.Location
	siteCalendars []string
	live, durable *ledger         // they differ until the disk has caught up
	debts         map[string]debt // by plug
	plugs         map[string]*plugView
	claims        map[string]wish // what the gateway says that it wants, by device
	config        config
	circuits      map[string]circuit
	startedAt     time.Duration
	heats         bool // it is a heating week

	trusted       bool
	doubtedSince  time.Duration
	inheritsDoubt bool // the doubt may have begun in an earlier run
	steps         int  // how often the clock was set
	lostWrites    bool // the last run ended with the disk behind
}

// debt is what has been sent to one plug.
type debt struct {
	last      state
	lastUntil time.Time
	owed      bool // on was sent, and no off confirmed since
	suspected bool // the gateway may not know that nothing is owed
}

func newModel(zone *time.Location) *model {
	empty := &ledger{entries: map[string]entry{}, groups: map[string]group{}, calendars: map[string]calendar{}}
	return &model{
		zone: zone, live: empty, durable: empty,
		claims: map[string]wish{}, debts: map[string]debt{}, plugs: map[string]*plugView{}, circuits: map[string]circuit{},
	}
}

// seat is a plug and the device on it; id is empty if there is none.
type seat struct{ id, plug string }

// wish is a rule's opinion; it has no reason if the rule does not apply.
type wish struct {
	state  state
	reason string
	until  time.Time
	// optional lets the gateway pass on to the rules below.
	optional bool
	// anyUntil leaves open when an on is said to end.
	anyUntil bool
}

// rules is in order of rank.
var rules = []func(m *model, s seat, now moment) wish{
	(*model).byBudget,
	(*model).byPeople,
	(*model).byClock,
	(*model).byWarmup,
	(*model).bySchedule,
	(*model).byRelease,
	func(*model, seat, moment) wish { return wish{reason: "none"} },
}

// wanted lists the right decisions for a plug. There is nearly always just one.
func (m *model) wanted(plug string, now moment) []wish {
	return m.decide(seat{m.ownerOf(plug), plug}, now)
}

func (m *model) decide(s seat, now moment) (wishes []wish) {
	for _, rule := range rules {
		if w := rule(m, s, now); w.reason != "" {
			if wishes = append(wishes, w); !w.optional {
				break
			}
		}
	}
	return wishes
}

func (e entry) scheduled() bool { return e.schedule != nil && !e.schedule.disabled }

// isPeoples says that an order is behind a wish.
func (x wish) isPeoples() bool {
	a := act(x.reason)
	return a == locking || a == tripping || a == pressing || a == overriding
}

// byPeople takes the gateway's word for which order prevails. The promises hold it to that word.
func (m *model) byPeople(s seat, _ moment) wish {
	if claim := m.claims[s.id]; claim.isPeoples() {
		return claim
	}
	return wish{}
}

func (m *model) byClock(s seat, now moment) wish {
	switch {
	case m.trusted || !m.live.entries[s.id].scheduled():
		return wish{}
	case now.elapsed-m.doubtedSince >= clockGrace:
		return wish{state: off, reason: "clock"}
	case m.inheritsDoubt && m.claims[s.id].state == off: // a restart may cut the grace short
		return wish{state: off, reason: "clock"}
	}
	return wish{reason: "clock"}
}

// bySchedule leaves it open whether a wait for the next edge outlives a step of the clock.
func (m *model) bySchedule(s seat, now moment) wish {
	e := m.live.entries[s.id]
	waiting := now.wall.Before(e.quiet.until)
	if !e.scheduled() || (waiting && e.quiet.steps == m.steps) {
		return wish{}
	}
	w := wish{state: off, reason: "schedule"}
	if isOn, edge := e.schedule.at(now.wall); isOn {
		w.state, w.until, w.anyUntil = on, edge, e.schedule.ready // a warm-up may bridge the next gap
	}
	w.optional = waiting
	return w
}

func (m *model) byRelease(s seat, _ moment) wish {
	if d := m.debts[s.plug]; d.owed || d.suspected {
		return wish{state: off, reason: "release", optional: !d.owed}
	}
	return wish{}
}

// reportedOff takes a live report. While a command may be held up on its way
// out, the gateway need not count the report as an answer.
func (m *model) reportedOff(plug string, now moment, allSent bool) {
	if d := m.debts[plug]; d.last == off {
		d.owed = false
		d.suspected = d.suspected && (!allSent || m.wanted(plug, now)[0].state != off)
		m.debts[plug] = d
	}
}

func plausible(wall time.Time) bool { return wall.Year() >= 2025 }

func (m *model) started(now moment, boot string, hasRTC, synchronised bool) {
	m.live, m.startedAt = m.durable, now.elapsed
	record := m.live.record
	doubtful := !record.seen.IsZero() &&
		(now.wall.Truncate(time.Second).Before(record.seen.Add(-time.Minute)) || (record.boot != boot && !hasRTC))
	m.trusted, m.doubtedSince = synchronised || (plausible(now.wall) && !doubtful), now.elapsed-record.doubted
	m.inheritsDoubt = true
	// A new run cannot know what the last one sent, so it may send one needless off.
	for plug, view := range m.plugs {
		*view = plugView{}
		d, e := m.debts[plug], m.live.entries[m.ownerOf(plug)]
		d.suspected = true
		// If the end of a wait never reached the disk and the clock has gone back,
		// no trace of an on is left. The schedule takes over again at its edge.
		if m.lostWrites && now.wall.Before(e.quiet.until) && e.quiet.steps != m.steps {
			d.owed = false
		}
		m.debts[plug] = d
	}
}

func (m *model) clockSet(now moment) {
	if m.steps++; m.trusted {
		m.doubtedSince, m.inheritsDoubt = now.elapsed, false
	}
	m.trusted = plausible(now.wall)
}

// committed takes a written ledger. The spared devices keep all but their revisions.
func (m *model) committed(written *ledger, spared []string) {
	l := written.clone()
	for _, id := range spared {
		e := m.live.entries[id]
		e.version, e.details = l.entries[id].version, l.entries[id].details
		l.entries[id] = e
	}
	l.assignPlugs()
	for plug, view := range m.plugs {
		if address := addressOf(plug); l.owners[address] != m.live.owners[address] {
			view.changeHands()
		}
	}
	m.live, m.durable = l, written
}

// reloaded takes a new edition of the site's profile as a start would.
func (m *model) reloaded(next config) {
	for plug, view := range m.plugs {
		if d := m.debts[plug]; addressOf(plug) == acmeTopic && next != m.config {
			d.suspected = true
			m.debts[plug] = d
			view.changeHands()
		}
	}
	m.config = next
}
