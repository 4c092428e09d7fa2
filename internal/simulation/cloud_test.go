package simulation

import (
	"encoding/json"
	"slices"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/internal/protocol"
)

// cloudBroker is the requests' broker, and what a back end has seen through it.
type cloudBroker struct {
	connection
	inbound, acks pipe
	retained      map[string][]byte
	alerts        map[string]heardEvent // the latest event of each
}

type heardEvent struct {
	raised  bool
	session int
}

type alert struct{ Kind, Device, Subject string }

func (a alert) name() string { return a.Kind + "/" + a.Device + "/" + a.Subject }

// exchange is a request on its way to an answer.
type exchange struct {
	request
	expected *verdict // nil until a commit takes it
}

func (w *world) connectCloud() {
	if w.process != nil && !w.cloud.up && !w.cloud.broken {
		w.note("cloud link up")
		w.cloud.up = true
		w.process.core.RequestLinkUp()
	}
}

// submit needs no cloud link: the command line sends the same requests.
func (w *world) submit(r request) {
	p := w.process
	if p == nil {
		return
	}
	w.note("request %s %s", r.verb, r.payload)
	x := &exchange{request: r}
	if r.malformed {
		x.expected = &verdict{code: "invalid"}
	}
	parse := protocol.ParseQueued
	if r.typed {
		parse = protocol.Parse
	}
	parsed, err := parse(gateway.Verb(r.verb), []byte(r.payload))
	if err != nil {
		w.checkReply(x, parsed.Refuse(err))
		return
	}
	p.waiting = append(p.waiting, x)
	p.core.Submit(parsed, func(reply gateway.Reply) {
		p.waiting = slices.DeleteFunc(p.waiting, func(other *exchange) bool { return other == x })
		w.checkReply(x, reply)
	})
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
			w.cloud.acks.send(w, func() {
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
