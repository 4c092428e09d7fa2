package discovery

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/words"
)

// A press that identifies a plug also starts its heater. Where every plug on the
// broker is the site's, that is undone at once, so that neither a person who walks
// away nor a restart leaves it on. Elsewhere the plug may be a neighbour's, so a
// person is asked.

const (
	// undoAfter lets the person see that the press did something.
	undoAfter = time.Second
	offEvery  = 5 * time.Second
	// maxOffs is for each time that the plug connects.
	maxOffs = 12
	// alertAfter is time enough to name a plug.
	alertAfter = 2 * time.Minute
)

func (f *Finder) pressedOn(now time.Time, r *relay) {
	r.leftOn = true
	if f.dedicated && !r.foreign && !r.profile.Spec.Zigbee2MQTT { // a bridge serves the whole building
		r.offDue, r.offs = now.Add(undoAfter), 0
		f.stir()
	}
}

// Settle takes a person's word on a plug: that it is to be switched off, or else
// that it is someone else's. It says if the plug is in the table.
func (f *Finder) Settle(now time.Time, address devices.Address, off bool) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	var r *relay
	if p := f.profiles.For(address); p != nil {
		r = f.find(p, address.Topic)
	}
	switch {
	case r == nil:
	case !off:
		r.foreign, r.leftOn, r.offDue = true, false, time.Time{}
	case r.leftOn:
		r.offDue, r.offs = now, 0
		f.stir()
	}
	return r != nil
}

// Busy says that an off is waiting for its time or its answer.
func (f *Finder) Busy() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.ContainsFunc(f.relays, (*relay).pursued)
}

func (r *relay) pursued() bool { return !r.offDue.IsZero() && r.offs < maxOffs }

func (f *Finder) dueOffs(now time.Time) (offs []devices.Message) {
	for off, sent := range f.sentOff {
		if now.Sub(sent) > obeyingLasts {
			delete(f.sentOff, off)
		}
	}
	for _, r := range f.relays {
		if !r.pursued() || now.Before(r.offDue) {
			continue
		}
		if f.site.Claims(r.address()) {
			r.offDue = time.Time{} // its device's rules decide now
			continue
		}
		if f.sentOff == nil {
			f.sentOff = map[string]time.Time{}
		}
		r.offDue = now.Add(offEvery)
		r.offs++
		command := &devices.Command{Device: devices.ID(r.topic), Topic: r.topic, State: devices.Off, Reason: devices.ReasonRelease, At: now}
		off := devices.Message{Topic: r.profile.CommandTopic(r.topic), Payload: r.profile.Payload(command)}
		offs, f.sentOff[off.Topic+" "+string(off.Payload)] = append(offs, off), now
	}
	return offs
}

// LeftOn names the first few plugs that have been on for minutes since a press that identified them. It is nil if there are none.
func (f *Finder) LeftOn(now time.Time) error {
	const named = 3
	f.mu.Lock()
	defer f.mu.Unlock()
	f.prune(now)
	var topics []string
	for _, r := range f.relays {
		if r.leftOn && now.Sub(r.pressed) >= alertAfter && len(topics) < named {
			topics = append(topics, r.topic)
		}
	}
	if topics == nil {
		return nil
	}
	return words.Join("list.comma", topics)
}
