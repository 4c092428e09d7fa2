// Package alerts holds the standing alerts: raised once, cleared once, and put
// into words by their kind.
package alerts

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/gateway/clock"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

// ID tells one alert from another.
type ID struct {
	Kind    api.AlertKind
	Device  devices.ID
	Subject string
}

// Key is the ID as it is stored.
func (id ID) Key() store.AlertKey {
	return store.AlertKey(string(id.Kind) + " " + string(id.Device) + " " + id.Subject)
}

func idOf(a *store.Alert) ID { return ID{api.AlertKind(a.Kind), a.Device, a.Subject} }

// Board holds the standing alerts. They are stored, so that a restart neither
// raises one twice nor forgets to clear it.
type Board struct {
	clock    *clock.Timeline
	onEvent  func(api.Event)
	standing map[ID]*store.Alert
	unsaved  map[ID]struct{}
	writing  []ID
	counts   map[api.AlertKind]int
	pending  map[ID]*holdDown
	deadline clock.Instant
	// Changed says that what List gives has changed. Its reader lowers it.
	Changed bool
}

// New starts from the stored alerts. onEvent hears each that is raised or cleared.
func New(timeline *clock.Timeline, stored map[store.AlertKey]*store.Alert, onEvent func(api.Event)) *Board {
	b := &Board{
		clock: timeline, onEvent: onEvent, deadline: clock.Never,
		standing: map[ID]*store.Alert{}, unsaved: map[ID]struct{}{}, counts: map[api.AlertKind]int{}, pending: map[ID]*holdDown{},
	}
	for _, alert := range stored {
		b.standing[idOf(alert)] = alert
		b.counts[api.AlertKind(alert.Kind)]++
	}
	return b
}

// maxDetail bounds text that may come from outside, such as a broker's error.
const maxDetail = 200

// Raise makes an alert stand. If it does already, only its detail changes.
func (b *Board) Raise(id ID, detail words.Phrase) {
	if utf8.RuneCountInString(detail.String()) > maxDetail {
		detail = words.Verbatim(fmt.Sprintf("%.*s", maxDetail, detail))
	}
	if a := b.standing[id]; a != nil {
		b.Changed = b.Changed || a.Detail != detail
		a.Detail = detail
		return
	}
	a := &store.Alert{Kind: string(id.Kind), Device: id.Device, Subject: id.Subject, Since: b.clock.Wall, Detail: detail}
	b.standing[id] = a
	b.counts[id.Kind]++
	b.tell(api.EventRaised, a)
}

// Clear ends an alert, if it stands.
func (b *Board) Clear(id ID) {
	a := b.standing[id]
	if a == nil {
		return
	}
	delete(b.standing, id)
	b.counts[id.Kind]--
	if b.counts[id.Kind] == 0 {
		delete(b.counts, id.Kind)
	}
	b.tell(api.EventCleared, a)
}

// Set raises an alert that has a cause, and clears one that has none.
func (b *Board) Set(id ID, cause words.Phrase) {
	if cause.IsZero() {
		b.Clear(id)
	} else {
		b.Raise(id, cause)
	}
}

func (b *Board) tell(what api.EventKind, a *store.Alert) {
	b.unsaved[idOf(a)], b.Changed = struct{}{}, true
	b.onEvent(api.Event{Event: what, At: b.clock.Local(b.clock.Wall), Alert: b.describe(a)})
}

// Counts counts the standing alerts of each kind that has any.
func (b *Board) Counts() map[api.AlertKind]int { return maps.Clone(b.counts) }

// Standing lists those of some kinds, in a fixed order.
func (b *Board) Standing(kinds ...api.AlertKind) (ids []ID) {
	if !slices.ContainsFunc(kinds, func(kind api.AlertKind) bool { return b.counts[kind] > 0 }) {
		return nil
	}
	for id := range b.standing {
		if slices.Contains(kinds, id.Kind) {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, compare)
	return ids
}

func compare(a, b ID) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Device, b.Device), cmp.Compare(a.Subject, b.Subject))
}

// Of lists the alerts about a device.
func (b *Board) Of(device devices.ID) []api.Alert {
	shown := []api.Alert{}
	for _, kind := range api.AlertKinds {
		if a := b.standing[ID{Kind: kind, Device: device}]; a != nil {
			shown = append(shown, b.describe(a))
		}
	}
	return shown
}

// List lists at most limit alerts: causes before symptoms, then the oldest.
func (b *Board) List(limit int) []api.Alert {
	order := func(a, b *store.Alert) int {
		if a.Kind != b.Kind {
			return cmp.Compare(rank(api.AlertKind(a.Kind)), rank(api.AlertKind(b.Kind)))
		}
		return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Device, b.Device), cmp.Compare(a.Subject, b.Subject))
	}
	var first []*store.Alert
	for _, a := range b.standing {
		if len(first) < limit || order(a, first[limit-1]) < 0 {
			at, _ := slices.BinarySearchFunc(first, a, order)
			first = slices.Insert(first, at, a)[:min(limit, len(first)+1)]
		}
	}
	shown := make([]api.Alert, len(first))
	for i, a := range first {
		shown[i] = b.describe(a)
	}
	return shown
}

// Dirty says that the disk lacks something.
func (b *Board) Dirty() bool { return len(b.unsaved) > 0 }

// Fill adds that to a batch.
func (b *Board) Fill(batch *store.Batch) {
	b.writing, batch.Alerts = slices.Collect(maps.Keys(b.unsaved)), map[store.AlertKey]*store.Alert{}
	for _, id := range b.writing {
		batch.Alerts[id.Key()] = nil
		if alert := b.standing[id]; alert != nil {
			batch.Alerts[id.Key()] = new(*alert)
		}
	}
	clear(b.unsaved)
}

// Committed hears the result.
func (b *Board) Committed(_ *store.Batch, err error) {
	if err != nil {
		for _, id := range b.writing {
			b.unsaved[id] = struct{}{}
		}
	}
	b.writing = nil
}
