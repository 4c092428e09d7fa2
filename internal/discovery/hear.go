package discovery

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/devices"
)

const (
	// greetingLasts is how long a plug takes to give its state after connecting, or being asked.
	greetingLasts = 5 * time.Second
	// doubtLasts is how long a bridge that has started may take to ask all its plugs.
	doubtLasts = 30 * time.Second
	// obeyingLasts is how long after a command a change is put down to it.
	obeyingLasts = 3 * time.Second
)

// Message is one from the plugs' broker.
type Message = devices.Message

// Concerns says if a message that a device has taken is still for Hear. It takes no lock.
func (f *Finder) Concerns(topic string) bool {
	return (*f.shared.Load())[topic] || strings.HasSuffix(topic, devices.BridgeList)
}

// Hear takes a message that no device has taken.
func (f *Finder) Hear(now time.Time, m Message) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.hearOrder(now, m) || f.hearAnnouncement(now, m) {
		return
	}
	for _, base := range f.profiles {
		for source, sender := range base.Match(m.Topic) {
			f.hearUnit(now, base, source, sender, m)
		}
		for _, p := range f.variants[base.Name] {
			for source, sender := range p.Match(m.Topic) {
				if !source.FromRoot() {
					f.hearRelay(now, p, source, sender, m)
				}
			}
		}
	}
}

// hearOrder notes a command from someone else: a change that follows is no press, and the plug is theirs.
func (f *Finder) hearOrder(now time.Time, m Message) bool {
	relays := f.byOrders[m.Topic]
	if relays == nil {
		relays = f.byOrders[path.Dir(m.Topic)+"/+"]
	}
	for _, r := range relays {
		query, _ := r.profile.Query(&devices.Command{Topic: r.topic})
		switch {
		case now.Before(f.sentOff[m.Topic+" "+string(m.Payload)].Add(obeyingLasts)): // the echo of its own
		case !r.obeys(m) && f.sharesUnit(r): // the gateway's, for the other relay
		case bytes.Equal(m.Payload, query.Payload):
			r.unit.greeting = now.Add(greetingLasts)
		default:
			r.ordered, r.foreign, r.offDue = now, true, time.Time{}
		}
	}
	return relays != nil
}

// obeys says that a message is the relay's plain on or off.
func (r *relay) obeys(m Message) bool {
	is := func(state devices.State) bool {
		return bytes.EqualFold(m.Payload, r.profile.Payload(&devices.Command{Topic: r.topic, State: state}))
	}
	return m.Topic == r.profile.CommandTopic(r.topic) && (is(devices.On) || is(devices.Off))
}

// sharesUnit says that a device has claimed another relay of the same unit.
func (f *Finder) sharesUnit(r *relay) bool {
	return r.profile.Channel > 0 && slices.ContainsFunc(f.variants[r.profile.Name], func(p *devices.Profile) bool {
		return f.site.Claims(devices.Address{Profile: p.Name, Topic: r.topic, Channel: p.Channel})
	})
}

// hearUnit takes what a message says of a whole unit: that it has come, gone or restarted.
func (f *Finder) hearUnit(now time.Time, p *devices.Profile, source *devices.Source, sender string, m Message) {
	name := unitName(p, sender)
	if source.FromRoot() {
		name.Topic = sender
	}
	known := f.units[name] != nil
	if source.NamesDevices() || (!known && !source.FromRoot() && (p.Spec.Zigbee2MQTT || f.full() || !typical(p, sender))) {
		return
	}
	reading := source.Read(m.Payload)
	switch {
	case reading.Bridge != devices.Unannounced:
		f.hearBridge(now, name, reading.Bridge, m.Retained)
	case source.FromRoot() && p.Spec.RootLevels > 0:
	case reading.Presence == devices.Online && (known || !f.full()):
		f.unit(now, name).announce(now, devices.Online, m.Retained)
		if source.FromRoot() {
			sender += strings.TrimPrefix(example(p), p.Root(example(p))) // the usual relay
		}
		if !source.FromRoot() && !askable(p) {
			f.add(now, p, sender)
		}
		f.approach(now, p, sender)
	case !known:
	case reading.Presence == devices.Offline:
		f.unit(now, name).announce(now, devices.Offline, m.Retained)
	case reading.Restarted && !m.Retained:
		f.unit(now, name).announce(now, devices.Online, false)
	}
}

func (f *Finder) hearBridge(now time.Time, bridge devices.Address, presence devices.Presence, retained bool) {
	if retained && presence == devices.Online {
		return // it says nothing of each plug
	}
	for name, u := range f.units {
		if name.Profile == bridge.Profile && strings.HasPrefix(name.Topic, bridge.Topic+"/") {
			u.announce(now, presence, retained)
		}
	}
}

// announce forgets the relays' states, which a restart may have changed with no press.
func (u *unit) announce(now time.Time, presence devices.Presence, retained bool) {
	if u.presence = presence; retained {
		return
	}
	u.greeting = now.Add(greetingLasts)
	for _, r := range u.relays {
		r.state, r.offs = devices.None, min(r.offs, 1)
		if r.profile.Spec.Zigbee2MQTT {
			r.doubted, r.doubtEnds = 2, now.Add(doubtLasts)
		}
	}
}

// hearRelay takes a state. A relay that is new to the table gets a line, if need be at another's cost when it was pressed.
func (f *Finder) hearRelay(now time.Time, p *devices.Profile, source *devices.Source, topic string, m Message) {
	r, u := f.find(p, topic), f.units[unitName(p, topic)]
	switch {
	case r != nil && r.profile.Channel != p.Channel:
		return
	case r == nil && (p.Spec.Zigbee2MQTT || m.Topic == topic || p.Channel == 1 || (p.Channel > 1 && u == nil)):
		return // only the bridge's list tells a plug from a lamp, and a bare topic may be anything's
	}
	reading := source.Read(m.Payload)
	if reading.State == devices.None {
		return
	}
	pressed := !m.Retained && reading.Fault == "" && reading.Mover != devices.Itself && (reading.Mover == devices.Person || !p.NamesPresses())
	if r != nil && r.state != devices.None {
		pressed = pressed && reading.State != r.state
	} else {
		pressed = pressed && tellsOfChange(p, m) && (u == nil || now.After(u.greeting))
	}
	if r == nil && pressed && f.full() && now.Before(f.waitingUntil) && fits(p, topic) {
		f.makeRoom()
	}
	if r = f.add(now, p, topic); r != nil {
		f.report(now, r, reading.State, m.Retained, pressed)
	}
}

func (f *Finder) report(now time.Time, r *relay, state devices.State, retained, pressed bool) {
	if retained && r.state != devices.None {
		return
	}
	if r.state, r.unit.heard = state, now; !retained {
		r.unit.presence = devices.Online
	}
	obeyed := now.Before(r.ordered.Add(obeyingLasts)) || (state == devices.Off && r.offs > 0)
	if state == devices.Off && (!retained || r.profile.Spec.SilentIfUnchanged) {
		r.leftOn, r.offDue, r.offs = false, time.Time{}, 0
	}
	doubted := r.doubted > 0 && now.Before(r.doubtEnds)
	if r.doubted = max(0, r.doubted-1); !pressed || obeyed || doubted {
		return
	}
	r.pressed = now
	if state == devices.On && now.Before(f.waitingUntil) {
		f.pressedOn(now, r)
	}
}
