package simulation

import (
	"encoding/json"
	"path"
	"slices"

	"github.com/tapwheel/tapwheel/gateway"
)

// cloudBroker is the requests' broker, and what a back end has seen through it.
type cloudBroker struct {
	connection
	inbound, outbound pipe
	queue             []*letter
	retained          map[string][]byte
	alerts            map[string]heardEvent // the latest event of each
}

type heardEvent struct {
	raised  bool
	session int
}

type alert struct{ Kind, Device, Subject string }

func (a alert) name() string { return a.Kind + "/" + a.Device + "/" + a.Subject }

// letter is a request in the queue, where it stays until the gateway acknowledges it.
type letter struct {
	request
	sentInSession int // plus one
}

func (w *world) connectCloud() {
	if w.process != nil && !w.cloud.up && !w.cloud.broken {
		w.note("cloud link up")
		w.cloud.up = true
		w.process.core.RequestLinkUp()
		w.deliverQueue()
	}
}

// deliverQueue sends, in order, all that this connection has not had.
func (w *world) deliverQueue() {
	c, session := &w.cloud, w.cloud.session
	inSession := func(p *pipe, do func()) {
		p.send(w, func() {
			if session == c.session {
				do()
			}
		})
	}
	for _, l := range c.queue {
		if !c.up || l.sentInSession == session+1 {
			continue
		}
		l.sentInSession = session + 1
		acknowledge := func() { c.queue = slices.DeleteFunc(c.queue, func(other *letter) bool { return other == l }) }
		inSession(&c.outbound, func() { w.submit(l.request, func() { inSession(&c.inbound, acknowledge) }) })
	}
}

func (w *world) publish() bool {
	core, session := w.process.core, w.cloud.session
	p, ok := core.NextPublication()
	if !ok {
		return core.HasPublications()
	}
	w.cloud.inbound.send(w, func() {
		if session != w.cloud.session {
			return
		}
		w.hear(p.Message)
		if p.Receipt != 0 {
			w.cloud.outbound.send(w, func() {
				if session == w.cloud.session {
					core.Delivered(p.Receipt)
				}
			})
		}
	})
	return true
}

func (w *world) hear(m gateway.Message) {
	if m.Retained {
		w.cloud.retained[m.Topic] = m.Payload
		return
	}
	if path.Base(m.Topic) == "changes" {
		return
	}
	var e struct {
		Event string
		alert
	}
	must(0, json.Unmarshal(m.Payload, &e))
	w.note("event %s %s", e.Event, e.name())
	heard := heardEvent{e.Event == "raised", w.cloud.session}
	w.checkEvent(e.name(), heard)
	w.cloud.alerts[e.name()] = heard
}
