package gateway

import (
	"cmp"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
)

// Alert is something wrong that a person can put right.
type Alert struct {
	Kind   AlertKind  `json:"kind"`
	Device devices.ID `json:"device,omitempty"`
	// Subject names what is wrong, where that is not just the device.
	Subject string    `json:"subject,omitempty"`
	Since   time.Time `json:"since"`
	Message string    `json:"message"`
	Remedy  string    `json:"remedy"`
}

// EventKind says what happened to an alert.
type EventKind string

// The kinds of event.
const (
	EventRaised  EventKind = "raised"
	EventCleared EventKind = "cleared"
)

// Event is a message on the events topic.
type Event struct {
	Event EventKind `json:"event"`
	At    time.Time `json:"at"`
	Alert
}

type alertID struct {
	kind    AlertKind
	device  devices.ID
	subject string
}

func (id alertID) key() store.AlertKey {
	return store.AlertKey(string(id.kind) + " " + string(id.device) + " " + id.subject)
}

func idOf(a *store.Alert) alertID { return alertID{AlertKind(a.Kind), a.Device, a.Subject} }

// alerts holds the standing alerts. They are stored, so that a restart neither
// raises one twice nor forgets to clear it.
type alerts struct {
	standing map[store.AlertKey]*store.Alert
	unsaved  map[store.AlertKey]struct{}
	counts   map[AlertKind]int
}

func newAlerts(stored map[store.AlertKey]*store.Alert) alerts {
	a := alerts{standing: map[store.AlertKey]*store.Alert{}, unsaved: map[store.AlertKey]struct{}{}, counts: map[AlertKind]int{}}
	for key, alert := range stored {
		a.standing[key] = alert
		a.counts[AlertKind(alert.Kind)]++
	}
	return a
}

// maxDetail bounds text that may come from outside, such as a broker's error.
const maxDetail = 200

// raise makes an alert stand. If it does already, only its detail changes.
func (c *Core) raise(id alertID, detail string) {
	if runes := []rune(detail); len(runes) > maxDetail {
		detail = string(runes[:maxDetail])
	}
	if a := c.alerts.standing[id.key()]; a != nil {
		c.statusStale = c.statusStale || a.Detail != detail
		a.Detail = detail
		return
	}
	a := &store.Alert{Kind: string(id.kind), Device: id.device, Subject: id.subject, Since: c.now.Wall, Detail: detail}
	c.alerts.standing[id.key()] = a
	c.alerts.counts[id.kind]++
	shown := c.announce(EventRaised, a)
	c.settings.Log.Warn("alert: "+shown.Message, "kind", id.kind, "remedy", shown.Remedy)
}

func (c *Core) clear(id alertID) {
	if c.alerts.counts[id.kind] == 0 {
		return
	}
	a := c.alerts.standing[id.key()]
	if a == nil {
		return
	}
	delete(c.alerts.standing, id.key())
	if c.alerts.counts[id.kind]--; c.alerts.counts[id.kind] == 0 {
		delete(c.alerts.counts, id.kind)
	}
	c.settings.Log.Info("alert cleared: "+c.announce(EventCleared, a).Message, "kind", id.kind)
}

func (c *Core) announce(what EventKind, a *store.Alert) Alert {
	shown := c.describe(a)
	c.alerts.unsaved[idOf(a).key()] = struct{}{}
	kind := EntryAlert
	if what == EventCleared {
		kind = EntryCleared
	}
	c.record(store.Entry{Kind: kind, Device: a.Device, Detail: a.Kind + ": " + shown.Message})
	c.statusStale = true
	c.post(store.Letter{Event: encode(Event{Event: what, At: c.local(c.now.Wall), Alert: shown})})
	return shown
}

// firstAlerts lists at most limit alerts: causes before symptoms, then the oldest.
func (c *Core) firstAlerts(limit int) []Alert {
	order := func(a, b *store.Alert) int {
		if a.Kind != b.Kind {
			return cmp.Compare(AlertKind(a.Kind).rank(), AlertKind(b.Kind).rank())
		}
		return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Device, b.Device), cmp.Compare(a.Subject, b.Subject))
	}
	var first []*store.Alert
	for _, a := range c.alerts.standing {
		if len(first) < limit || order(a, first[limit-1]) < 0 {
			at, _ := slices.BinarySearchFunc(first, a, order)
			first = slices.Insert(first, at, a)[:min(limit, len(first)+1)]
		}
	}
	shown := make([]Alert, len(first))
	for i, a := range first {
		shown[i] = c.describe(a)
	}
	return shown
}
