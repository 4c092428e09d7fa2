package discovery

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
)

const (
	// MaxPlugs bounds the table.
	MaxPlugs = 1000
	// maxUnits leaves room for things that are online and turn out to have no relay.
	maxUnits = 2 * MaxPlugs
	// forgetAfter is for a unit that is not known to be online.
	forgetAfter = 24 * time.Hour
)

// unit is one thing on the broker, with any number of relays.
type unit struct {
	name     devices.Address
	model    string
	presence devices.Presence
	heard    time.Time
	// greeting is until when a first state is its greeting or an answer, and no press.
	greeting time.Time
	// relayless says that by its own announcement it is no plug.
	relayless bool
	relays    []*relay
}

// relay is one line of the table.
type relay struct {
	unit    *unit
	profile *devices.Profile // of its channel
	topic   string
	state   devices.State
	pressed time.Time
	// doubted is how many more states may be a bridge's old one, or the correction of that, until doubtEnds.
	doubted   int
	doubtEnds time.Time

	// orders is where its commands go, and ordered when someone else last sent one.
	orders  string
	ordered time.Time
	// foreign says that someone else switches it.
	foreign bool

	leftOn bool
	// offDue is when to send off, if that is to be done, and offs how many have gone.
	offDue time.Time
	offs   int
}

func (r *relay) address() devices.Address {
	return devices.Address{Profile: r.profile.Name, Topic: r.topic, Channel: r.profile.Channel}
}

type table struct {
	units    map[devices.Address]*unit
	relays   []*relay
	byOrders map[string][]*relay
}

func (t *table) full() bool { return len(t.relays) >= MaxPlugs || len(t.units) >= maxUnits }

// unitName is a plug's topic, or the node's where each relay has a topic of its own.
func unitName(p *devices.Profile, topic string) devices.Address {
	if p.Spec.RootLevels < 0 {
		topic = p.Root(topic)
	}
	return devices.Address{Profile: p.Name, Topic: topic}
}

// unit finds or adds one. It gives nil if there is no room.
func (t *table) unit(now time.Time, name devices.Address) *unit {
	u := t.units[name]
	if u == nil {
		if len(t.units) >= maxUnits {
			return nil
		}
		u = &unit{name: name}
		t.units[name] = u
	}
	u.heard = now
	return u
}

// find takes a first relay with or without its channel.
func (t *table) find(p *devices.Profile, topic string) *relay {
	if u := t.units[unitName(p, topic)]; u != nil {
		for _, r := range u.relays {
			if r.topic == topic && max(1, r.profile.Channel) == max(1, p.Channel) {
				return r
			}
		}
	}
	return nil
}

// add gives the relay's line, or nil if it is claimed, is no plug, or has no room.
func (f *Finder) add(now time.Time, p *devices.Profile, topic string) *relay {
	r := f.find(p, topic)
	if r != nil || len(f.relays) >= MaxPlugs || !fits(p, topic) {
		return r
	}
	r = &relay{profile: p, topic: topic, orders: ordersOf(p, topic)}
	if f.site.Claims(r.address()) {
		return nil
	}
	if r.unit = f.unit(now, unitName(p, topic)); r.unit == nil || r.unit.relayless {
		return nil
	}
	f.relays, r.unit.relays = append(f.relays, r), append(r.unit.relays, r)
	f.byOrders[r.orders] = append(f.byOrders[r.orders], r)
	if first := f.profiles[p.Name].For(1); p.Channel > 1 && f.find(first, topic) != nil {
		f.find(first, topic).profile = first // so that it is not given the readings of the whole unit
	}
	f.reshare = f.reshare || p.Channel > 0
	f.follow(p, topic)
	f.subscribe(r.orders)
	return r
}

func (f *Finder) drop(r *relay) {
	is := func(other *relay) bool { return other == r }
	f.relays, r.unit.relays = slices.DeleteFunc(f.relays, is), slices.DeleteFunc(r.unit.relays, is)
	if f.byOrders[r.orders] = slices.DeleteFunc(f.byOrders[r.orders], is); len(f.byOrders[r.orders]) == 0 {
		delete(f.byOrders, r.orders)
	}
	f.reshare = f.reshare || r.profile.Channel > 0
}

func (f *Finder) dropRelays(u *unit) {
	for len(u.relays) > 0 {
		f.drop(u.relays[0])
	}
}

// makeRoom forgets the unit that was heard longest ago, but none that was left on.
func (f *Finder) makeRoom() {
	var oldest *unit
	for _, u := range f.units {
		frees := len(u.relays) > 0 || len(f.relays) < MaxPlugs
		if frees && !u.leftOn() && (oldest == nil || u.heard.Before(oldest.heard)) {
			oldest = u
		}
	}
	if oldest != nil {
		f.dropRelays(oldest)
		delete(f.units, oldest.name)
	}
}

func (u *unit) leftOn() bool {
	return slices.ContainsFunc(u.relays, func(r *relay) bool { return r.leftOn })
}

// prune forgets what has been claimed, and what has long been away, unless it was left on.
func (f *Finder) prune(now time.Time) {
	for _, r := range slices.Clone(f.relays) {
		if !f.site.Claims(r.address()) {
			continue
		}
		if !r.pressed.IsZero() {
			f.attendedUntil = now.Add(attentionLasts)
		}
		if f.drop(r); len(r.unit.relays) == 0 {
			delete(f.units, r.unit.name)
		}
	}
	for name, u := range f.units {
		if (u.presence != devices.Online || len(u.relays) == 0) && now.Sub(u.heard) > forgetAfter && !u.leftOn() {
			f.dropRelays(u)
			delete(f.units, name)
		}
	}
}
