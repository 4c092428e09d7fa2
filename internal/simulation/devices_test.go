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

// device is a native or shelly1 plug. It powers up off, and ignores a command's until.
type device struct {
	id                 string // the id in a native one's topics, or a shelly1's topic
	announces, retains bool
	on, connected      bool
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
	i := slices.IndexFunc(w.devices, func(d *device) bool { return out.Topic == d.topic("command") || out.Topic == d.topic("query") })
	if i < 0 || out.Retained {
		w.fail("commands are well formed", "%+v", out)
	}
	d, c := w.devices[i], command{State: state(out.Payload)}
	if out.Topic == d.topic("query") {
		d.inbound.send(w, func() { w.report(d) })
		return true
	}
	if !isShelly(d.id) {
		must(0, json.Unmarshal(out.Payload, &c))
	}
	w.checkSwitchOn(d, c)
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
		if d.retainedState != "" && matches(filters, d.topic("state")) {
			w.forward(d, "state", d.retainedState, true)
		}
		if d.retainedOnline != "" && matches(filters, d.topic("online")) {
			w.forward(d, "online", d.retainedOnline, true)
		}
	}
}

func matches(filters []string, topic string) bool {
	return slices.ContainsFunc(filters, func(filter string) bool {
		return must(path.Match(strings.ReplaceAll(filter, "+", "*"), topic))
	})
}

var shellyLeaves = map[string]string{"command": "relay/0/command", "query": "command", "state": "relay/0", "online": "online"}

func (d *device) topic(leaf string) string {
	if isShelly(d.id) {
		return d.id + "/" + shellyLeaves[leaf]
	}
	return prefix + "devices/" + d.id + "/" + leaf
}

func (w *world) obey(d *device, c command) {
	if !d.connected {
		return
	}
	// No gateway could make up for the loss of the only word of a change.
	mayGoUnheard := d.on == (c.State == on) && w.local.lossy
	d.on = c.State == on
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
	if !w.local.up || !matches(w.local.filters, d.topic(leaf)) {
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
	core, m, now := w.process.core, w.model, w.moment()
	id := devices.ID(m.live.owners[d.id])
	before, _ := core.DeviceStatus(id)
	core.Receive(gateway.Message{Topic: d.topic(leaf), Payload: []byte(payload), Retained: retained})
	if leaf == "online" {
		m.announced(d.id, payload == "true", retained, now)
		return
	}
	after, _ := core.DeviceStatus(id)
	r := report{plug: d.id, state: state(payload), retained: retained, allSent: !w.local.stalled, announces: d.announces}
	if payload == overpower {
		r.state = off
		m.latch(d.id, now)
	} else {
		r.pressed = before.Confirmed && after.Wanted != before.Wanted
		r.leftAlone = after.Wanted == devices.None
	}
	w.checkPress(r)
	m.reported(r, now)
}
