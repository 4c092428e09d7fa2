package simulation

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
)

// overpower is the state that a shelly1 gives when it has tripped.
const overpower = "overpower"

// connection is the gateway's to one broker. What is in flight ends with it.
type connection struct {
	up      bool
	broken  bool // no new one can be made
	session int
}

func (c *connection) drop() { c.up, c.session = false, c.session+1 }

type localBroker struct {
	connection
	filters []string
	stalled bool // it takes no commands for now
	lossy   bool
	inbound pipe
}

// device is a plug, known by the topic that it listens to. It powers up off, and ignores a command's until.
type device struct {
	id, address        string
	topics             map[string]string
	words              map[state]string
	awaitsOff          bool // the last that it was sent is on
	cameOnAlone        bool // with no hours, so that only a write tells a later run of it
	announces, retains bool
	on, connected      bool
	sentOffAt          time.Duration // or when it confirmed that, if later
	onMisdated         bool          // the clock went back, unseen by the gateway, since it was last heard to be on
	offUnrecorded      bool          // the gateway crashed before it could store that it had sent off
	poweredAt          time.Duration
	offByItself        bool // by its button or its protection, and neither by a command nor for want of power
	inbound            pipe
	retainedState      string
	retainedOnline     string
	toldInSession      int // the session of its latest command, plus one
}

type command struct {
	State     state
	Reason    string
	At, Until time.Time
}

func (w *world) connectLocal() {
	if w.process != nil && !w.local.up && !w.local.broken {
		w.note("local link up")
		w.local.up, w.local.filters = true, nil
		w.model.reconnected()
		w.process.core.DeviceLinkUp()
	}
}

func (w *world) sendCommand() bool {
	if w.local.stalled {
		return false
	}
	out, ok := w.process.core.NextCommand()
	if !ok {
		return false
	}
	if out.Subscribe != nil {
		w.subscribe(out.Subscribe)
		return true
	}
	w.note("command %s %s", out.Topic, out.Payload)
	i := slices.IndexFunc(w.devices, func(d *device) bool { return out.Topic == d.topics["command"] || out.Topic == d.topics["query"] })
	if i < 0 || out.Retained {
		w.fail("commands are well formed", "%+v", out)
	}
	d := w.devices[i]
	if string(out.Payload) == "announce" {
		w.model.asked(d.id, w.moment())
		d.inbound.send(w, func() { w.announce(d) })
		return true
	}
	if out.Topic == d.topics["query"] {
		d.inbound.send(w, func() { w.report(d) })
		return true
	}
	c := d.read(out.Payload)
	if c.State == none {
		w.fail("commands are well formed", "%s does not understand %q", d.id, out.Payload)
	}
	if id := w.model.ownerOf(d.id); w.model.isLimited(id) {
		w.observe(id) // room is looked at again as a command goes
		w.model.tend(w.moment())
	}
	if c.State == off {
		d.sentOffAt = w.now
	}
	w.checkSent(d, c.State)
	w.checkSwitchOn(d, c)
	w.checkBudget(d, c)
	w.checkCommand(d, c)
	w.model.commanded(d.id, c.State, c.Until, w.moment())
	d.toldInSession = w.local.session + 1
	if w.local.lossy && w.oneIn(2) {
		w.note("  which is lost")
	} else {
		d.inbound.send(w, func() { w.obey(d, c) })
	}
	return true
}

func (w *world) subscribe(filters []string) {
	w.local.filters = slices.Compact(slices.Sorted(slices.Values(append(w.local.filters, filters...))))
	for _, d := range w.devices {
		if d.retainedState != "" && matches(filters, d.topics["state"]) {
			w.forward(d, "state", d.retainedState, true)
		}
		if d.retainedOnline != "" && matches(filters, d.topics["online"]) {
			w.forward(d, "online", d.retainedOnline, true)
		}
	}
}

func matches(filters []string, topic string) bool {
	return slices.ContainsFunc(filters, func(filter string) bool {
		return must(path.Match(strings.ReplaceAll(filter, "+", "*"), topic))
	})
}

// wire gives a plug its topics, and its words unless it is native.
func (d *device) wire(under string) {
	root := config{id: under}.prefix() + "devices/" + d.address + "/"
	switch {
	case d.address == acmeTopic:
		root, d.words = "acme/"+under+"/"+d.address+"/", acmeWords[under]
	case !isNative(d.address):
		d.words = map[state]string{on: "on", off: "off"}
		d.topics = map[string]string{"command": d.id + "/relay/0/command", "query": d.id + "/command", "state": d.id + "/relay/0", "online": d.id + "/online", "info": d.id + "/info"}
		return
	}
	d.topics = map[string]string{"command": root + "command", "state": root + "state", "online": root + "online"}
}

// read gives a command with no state for what the plug does not understand.
func (d *device) read(payload []byte) (c command) {
	if d.words == nil {
		must(0, json.Unmarshal(payload, &c))
	}
	for s, word := range d.words {
		if word == string(payload) {
			c.State = s
		}
	}
	return c
}

func (w *world) obey(d *device, c command) {
	if !d.connected {
		return
	}
	// No gateway could make up for the loss of the only word of a change.
	mayGoUnheard := d.on == (c.State == on) && w.local.lossy
	d.offUnrecorded = d.offUnrecorded && c.State == off
	d.on, d.offByItself = c.State == on, d.offByItself && c.State == off
	if !mayGoUnheard || w.oneIn(2) {
		w.report(d)
	}
}

func (w *world) report(d *device) {
	if !d.connected {
		return
	}
	payload := string(stateOf(d.on))
	if d.retains {
		d.retainedState = payload
	}
	w.forward(d, "state", payload, false)
}

func (w *world) setConnected(d *device, connected bool) {
	if d.connected == connected {
		return
	}
	w.note("%s connected: %v", d.id, connected)
	if d.connected = connected; d.announces {
		d.retainedOnline = fmt.Sprint(connected)
		w.forward(d, "online", d.retainedOnline, false)
	}
	if connected && (!d.announces || w.oneIn(2)) {
		w.report(d)
	}
}

func (w *world) forward(d *device, leaf, payload string, retained bool) {
	if !w.local.up || !matches(w.local.filters, d.topics[leaf]) {
		return
	}
	session := w.local.session
	w.local.inbound.send(w, func() {
		if session != w.local.session {
			return
		}
		w.note("%s says %s %s (retained: %v)", d.id, leaf, payload, retained)
		w.deliver(d, leaf, payload, retained)
	})
}

// deliver gives a message to the gateway and the model. Whether the gateway
// took it for a press shows in its giving up the state that was confirmed.
func (w *world) deliver(d *device, leaf, payload string, retained bool) {
	m, now, id := w.model, w.moment(), w.model.ownerOf(d.id)
	before := w.observe(id)
	w.process.core.Receive(gateway.Message{Topic: d.topics[leaf], Payload: []byte(payload), Retained: retained})
	after := w.observe(id)
	if leaf == "online" {
		m.announced(d.id, payload == "true", retained, now)
		return
	}
	if leaf == "info" {
		var told struct {
			State   string
			Pressed bool
		}
		must(0, json.Unmarshal([]byte(payload), &told))
		if payload = told.State; before.ETag != after.ETag && after.Wanted != devices.On && payload == string(off) {
			w.missedPress(d, told.Pressed, after)
			return
		}
	}
	if !before.Confirmed && after.Confirmed && after.Wanted == devices.Off && d.sentOffAt > 0 {
		d.sentOffAt = w.now
	}
	d.onMisdated = d.onMisdated && (retained || payload != string(on))
	r := report{plug: d.id, state: state(payload), retained: retained, allSent: !w.local.stalled, announces: d.announces}
	if payload == overpower {
		r.state = off
		w.tripped(d)
	} else {
		r.pressed = before.Confirmed && after.Wanted != before.Wanted && after.Reason != devices.ReasonBudget
		r.leftAlone = after.Wanted == devices.None
	}
	if before.Reason == devices.ReasonBudget && r.state == on && !retained {
		m.ranWhileWaiting(d.id)
		if before.ETag != after.ETag {
			w.pressedWhileWaiting(d, id)
		}
	}
	if id != "" && before.Reason == devices.ReasonNone && r.state == on && !retained && m.live.entries[id].schedule == nil {
		r.pressed = w.cameOnWithNoHours(d, before, after)
	} else {
		w.checkPress(r)
		// Until the press is stored, nothing on the disk says that this device can be on.
		d.cameOnAlone = d.cameOnAlone || r.pressed && r.state == on && !m.live.entries[id].scheduled() && !m.debts[d.id].owed
	}
	m.reported(r, now)
	d.cameOnAlone = d.cameOnAlone && m.debts[d.id].owed
	if r.pressed {
		d.awaitsOff = false // it is as a person has left it
		w.pressed(d, r.state, after.Reason == devices.ReasonButton)
	}
}

// cameOnWithNoHours holds that such an on is given an end, and says if it was taken for a press.
func (w *world) cameOnWithNoHours(d *device, before, after api.DeviceStatus) bool {
	if after.Wanted == devices.None && before.Reported == devices.Off {
		w.fail("an on has an end", "%s came on, and is left so", d.id)
	}
	d.cameOnAlone = true
	if after.Reason == devices.ReasonRelease || after.Reason == devices.ReasonBudget {
		w.model.debts[d.id] = debt{last: w.model.debts[d.id].last, owed: true, suspected: true}
	}
	if after.Reason == devices.ReasonBudget {
		w.pressed(d, on, true)
	}
	if after.Reason == devices.ReasonButton { // it needs no command, whatever it was last sent
		d.toldInSession, w.model.debts[d.id] = w.local.session+1, debt{last: off}
	}
	return after.Reason == devices.ReasonButton
}
