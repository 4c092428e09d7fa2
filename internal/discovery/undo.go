package discovery

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/wake"
	"github.com/tapwheel/tapwheel/words"
)

// A press that identifies a plug also starts its heater, so it is undone. Where
// every plug on the broker is the site's, that is done at once. Elsewhere it may
// be a neighbour's, so the person who asked for a press has time to say so.

const (
	// undoAfter lets the person see that the press did something.
	undoAfter    = time.Second
	objectWithin = time.Minute
	offEvery     = 5 * time.Second
	// maxOffs is for each time that the plug connects.
	maxOffs = 12
	// alertAfter leaves time for those offs.
	alertAfter = 2 * time.Minute
	// attentionLasts is how long after a wait began, or a plug was adopted, someone is taken to be there.
	attentionLasts = 10 * time.Minute
)

func (f *Finder) pressedOn(now time.Time, r *relay) {
	r.leftOn = true
	wake.Raise(f.pressed)
	if !r.foreign && (f.isOwn(r) || now.Before(f.attendedUntil)) {
		f.undo(r)
	}
}

// isOwn leaves out a bridge's plugs, since it serves the whole building.
func (f *Finder) isOwn(r *relay) bool { return f.dedicated && !r.profile.Spec.Zigbee2MQTT }

func (f *Finder) undo(r *relay) {
	r.offDue, r.offs = r.pressed.Add(objectWithin), 0
	if f.isOwn(r) {
		r.offDue = r.pressed.Add(undoAfter)
	}
	f.stir()
}

// Press is one that has left a plug on.
type Press struct {
	devices.Address
	At time.Time `json:"at"`
	// Undo says that the plug is to be switched off.
	Undo bool `json:"undo"`
}

// Pressed tells that Presses should be saved without delay.
func (f *Finder) Pressed() <-chan struct{} { return f.pressed }

// Presses gives what must outlive a restart.
func (f *Finder) Presses() (presses []Press) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, r := range f.relays {
		if r.leftOn {
			presses = append(presses, Press{r.address(), r.pressed, !r.offDue.IsZero()})
		}
	}
	return presses
}

// Recall takes the Presses of an earlier run, once the Finder is configured.
func (f *Finder) Recall(now time.Time, presses []Press) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, press := range presses {
		var r *relay
		if p := f.profiles.For(press.Address); p != nil {
			r = f.add(now, p, press.Topic)
		}
		if r == nil || r.state == devices.Off {
			continue
		}
		if r.leftOn, r.pressed = true, press.At; now.Before(press.At) { // the clock has gone back
			r.pressed = now.Add(-alertAfter)
		}
		if press.Undo && !r.foreign {
			f.undo(r)
		}
		f.approach(now, r.profile, r.topic)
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
	wake.Raise(f.pressed)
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
