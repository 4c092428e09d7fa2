package simulation

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

const (
	settleTime     = 30 * time.Second
	strayWindow    = 10 * time.Minute
	flapWindow     = 5 * time.Minute
	freeRelapses   = 3
	chatterAfter   = 6 // switchings, beyond which a press on may be undone
	firstRetry     = 2 * time.Second
	longestRetry   = 5 * time.Minute
	defaultStagger = 2 * time.Second
)

// staggers has the circuits that are configured.
var staggers = map[string]time.Duration{"east": 5 * time.Second, "north": 500 * time.Millisecond, "south": 3 * time.Second}

func staggerOf(circuit string) time.Duration { return cmp.Or(staggers[circuit], defaultStagger) }

// config is what a site may change between runs. With no edition, it has no profile of its own.
type config struct{ id, edition string }

// An address is a device's topic, or a native one's id. Which plug it reaches may depend on the config.
func plugAt(address, under string) string { return strings.TrimSuffix(address+"@"+under, "@") }

func addressOf(plug string) string {
	address, _, _ := strings.Cut(plug, "@")
	return address
}

func isNative(plug string) bool {
	return !strings.HasPrefix(plug, "shellies/") && !strings.HasPrefix(plug, acmeTopic)
}

// plugFor gives "" for an address whose profile is gone.
func (c config) plugFor(address string) string {
	switch {
	case isNative(address):
		return plugAt(address, c.id)
	case address != acmeTopic:
		return address
	case c.edition == "":
		return ""
	}
	return plugAt(address, c.edition)
}

// ownerOf gives the device that reaches a plug, if any.
func (m *model) ownerOf(plug string) string {
	if address, under, _ := strings.Cut(plug, "@"); under == "" || under == m.config.id || under == m.config.edition {
		return m.live.owners[address]
	}
	return ""
}

type circuit struct {
	freeAt    time.Duration // a stagger after the last on that had to wait its turn
	busyUntil time.Duration // a stagger after the last on of any kind
}

// plugView is what this run of the gateway can know of a plug. Its times are
// deadlines, in pairs: one for what is certain, one for what is allowed.
type plugView struct {
	wanted    state // none if that is open
	told      bool  // a command has gone since the last reason for one
	confirmed bool
	relapsing bool // on was sent, and has not been undone
	knownOn   bool
	announces bool

	settlingUntil, maySettleUntil time.Duration
	strayedUntil, mayStrayUntil   time.Duration
	mustRestUntil, mayRestUntil   time.Duration
	noisyUntil                    time.Duration   // each unasked switching adds a flapWindow
	relapses, upsets              []time.Duration // within flapWindow
}

// changeHands forgets all that a plug's new device need not be told.
func (v *plugView) changeHands() {
	*v = plugView{knownOn: v.knownOn, mayStrayUntil: v.mayStrayUntil, mayRestUntil: v.mayRestUntil, upsets: v.upsets, noisyUntil: v.noisyUntil}
}

func (v *plugView) doubt() { v.told, v.confirmed, v.relapsing = false, false, false }

// upset takes anything that may have undone an on; sure says that it did.
func (v *plugView) upset(now time.Duration, sure bool) {
	withNow := func(times []time.Duration) []time.Duration {
		return append(slices.DeleteFunc(times, func(t time.Duration) bool { return now-t >= flapWindow }), now)
	}
	if v.upsets = withNow(v.upsets); len(v.upsets) > freeRelapses || now < v.mayRestUntil {
		v.mayRestUntil = now + longestRetry + flapWindow
	}
	if sure && v.relapsing {
		if v.relapses = withNow(v.relapses); len(v.relapses) > freeRelapses {
			v.mustRestUntil = now + min(longestRetry, firstRetry<<min(10, len(v.relapses)-freeRelapses-1))
		}
	}
	v.doubt()
}

// isIdle says that nothing need be sent to a plug.
func (m *model) isIdle(plug string) bool { return m.ownerOf(plug) == "" && !m.debts[plug].owed }

// tend brings the model up to an instant.
func (m *model) tend(now moment) {
	for plug, v := range m.plugs {
		if v.wanted == none && m.isIdle(plug) {
			continue
		}
		wishes, wanted := m.wanted(plug, now), none
		if len(wishes) == 1 {
			wanted = wishes[0].state
		}
		if wanted == v.wanted {
			continue
		}
		if wanted != none && v.wanted != none {
			v.settlingUntil = now.elapsed + settleTime
		}
		v.wanted, v.maySettleUntil = wanted, now.elapsed+settleTime
		v.doubt()
	}
}

func (m *model) circuitOf(plug string) string { return m.live.entries[m.ownerOf(plug)].circuit }

// mayWait says that an on has a reason not to have gone yet.
func (m *model) mayWait(plug string, now moment) bool {
	name := m.circuitOf(plug)
	busy := name != "" && now.elapsed < max(m.circuits[name].busyUntil, m.startedAt+staggerOf(name))
	return busy || now.elapsed < m.plugs[plug].mayRestUntil
}

func (m *model) commanded(plug string, s state, until time.Time, now moment) {
	d, v := m.debts[plug], m.plugs[plug]
	m.debts[plug] = debt{s, until, d.owed || s == on, d.suspected || s == on}
	if name := m.circuitOf(plug); name != "" && s == on {
		k := m.circuits[name]
		if k.busyUntil = now.elapsed + staggerOf(name); !v.knownOn {
			k.freeAt = k.busyUntil
		}
		m.circuits[name] = k
	}
	v.told, v.confirmed, v.relapsing, v.knownOn = true, false, s == on, v.knownOn && s == on
	v.maySettleUntil = now.elapsed + settleTime
}

func (m *model) reconnected() {
	for _, v := range m.plugs {
		v.knownOn = false
		v.doubt()
	}
}

func (m *model) announced(plug string, online, retained bool, now moment) {
	v := m.plugs[plug]
	v.announces = true
	if !online {
		v.confirmed, v.knownOn = false, v.knownOn && retained
		v.told = false
	} else if !retained {
		v.knownOn, v.settlingUntil, v.maySettleUntil = false, now.elapsed+settleTime, now.elapsed+settleTime
		// A Shelly that only connects has not fallen back, but after one that has, its on waits a moment.
		reports := strings.HasPrefix(plug, "shellies/")
		v.upset(now.elapsed, !reports)
		if reports && len(v.upsets) > 1 {
			v.mayRestUntil = max(v.mayRestUntil, now.elapsed+firstRetry)
		}
	}
}

// report is a state that a plug gave.
type report struct {
	plug      string
	state     state
	retained  bool
	announces bool // the plug is of a kind that says when it is online
	allSent   bool // no command is held up on its way out
	pressed   bool // the gateway took it for a press
	leftAlone bool // and then wanted nothing
}

// judge says whether a report may be taken for a press, and whether it must.
func (m *model) judge(r report, now moment) (may, must bool) {
	v, sent := m.plugs[r.plug], m.debts[r.plug]
	id := m.ownerOf(r.plug)
	if r.retained || r.state == sent.last || id == "" || (deed{act: act(m.claims[id].reason)}).bars() {
		return false, false
	}
	sinceUntil := now.wall.Sub(sent.lastUntil)
	may = now.elapsed >= v.settlingUntil && (sinceUntil < 0 || sinceUntil >= settleTime) && (r.announces || now.elapsed < v.mayStrayUntil)
	current := v.wanted == sent.last && r.allSent
	must = may && v.confirmed && current && now.elapsed > v.maySettleUntil && sinceUntil.Abs() > settleTime &&
		(v.announces || now.elapsed < v.strayedUntil)
	chatters := r.state == on && v.noisyUntil-now.elapsed > chatterAfter*flapWindow
	return may, must && !chatters && m.claims[id].reason != "budget"
}

func (m *model) reported(r report, now moment) {
	v, agrees := m.plugs[r.plug], r.state == m.debts[r.plug].last
	if r.retained {
		if !agrees {
			v.upset(now.elapsed, false)
		}
		return
	}
	if v.knownOn = r.state == on; r.state == off {
		m.reportedOff(r.plug, now, r.allSent)
	}
	if agrees {
		v.confirmed = v.told
		return
	}
	v.noisyUntil = max(v.noisyUntil, now.elapsed) + flapWindow
	sure := v.confirmed && v.wanted != none && r.allSent && now.elapsed >= v.mayRestUntil
	if v.mayStrayUntil = now.elapsed + strayWindow; sure {
		v.strayedUntil = v.mayStrayUntil
	}
	if r.pressed {
		v.wanted, v.told, v.confirmed, v.relapsing = r.state, true, true, false
		m.debts[r.plug] = debt{last: r.state, owed: r.state == on && !r.leftAlone, suspected: true}
	} else {
		v.upset(now.elapsed, sure)
	}
}
