package simulation

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/gateway"
)

// connection is the gateway's to one broker. What is in flight ends with it.
type connection struct {
	up      bool
	broken  bool // no new one can be made
	session int
}

func (c *connection) drop() { c.up, c.session = false, c.session+1 }

type localBroker struct {
	connection
	subscribed bool
	stalled    bool // it takes no commands for now
	lossy      bool
	inbound    pipe
}

// device is a native dispenser. It powers up off, and ignores a command's until.
type device struct {
	id                 string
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
		w.local.up, w.local.subscribed = true, false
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
		w.subscribe()
		return true
	}
	w.note("command %s %s", out.Topic, out.Payload)
	i := slices.IndexFunc(w.devices, func(d *device) bool { return out.Topic == d.topic("command") })
	var c command
	if err := json.Unmarshal(out.Payload, &c); err != nil || i < 0 || out.Retained {
		w.fail("commands are well formed", "%+v: %v", out, err)
	}
	d := w.devices[i]
	w.checkCommand(d, c)
	w.model.commanded(d.id, c.State, c.Until)
	d.toldInSession = w.local.session + 1
	if w.local.lossy && w.oneIn(2) {
		w.note("  which is lost")
	} else {
		d.inbound.send(w, func() { w.obey(d, c) })
	}
	return true
}

func (w *world) subscribe() {
	w.local.subscribed = true
	for _, d := range w.devices {
		if d.retainedState != "" {
			w.forward(d, "state", d.retainedState, true)
		}
		if d.retainedOnline != "" {
			w.forward(d, "online", d.retainedOnline, true)
		}
	}
}

func (d *device) topic(leaf string) string { return prefix + "devices/" + d.id + "/" + leaf }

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
	if !w.local.up || !w.local.subscribed {
		return
	}
	session := w.local.session
	w.local.inbound.send(w, func() {
		if session != w.local.session {
			return
		}
		w.note("%s says %s %s (retained: %v)", d.id, leaf, payload, retained)
		if leaf == "state" && payload == string(off) && !retained {
			w.model.reportedOff(d.id, w.moment(), !w.local.stalled)
		}
		w.process.core.Receive(gateway.Message{Topic: d.topic(leaf), Payload: []byte(payload), Retained: retained})
	})
}
