package alerts

import (
	"slices"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

func rank(kind api.AlertKind) int { return slices.Index(api.AlertKinds, kind) }

// Set is a set of kinds. It has room for as many as there are.
type Set uint32

// SetOf gives the set of one kind.
func SetOf(kind api.AlertKind) Set { return 1 << rank(kind) }

// describe puts an alert into words.
func (b *Board) describe(stored *store.Alert) api.Alert {
	a := api.Alert{Kind: api.AlertKind(stored.Kind), Device: stored.Device, Subject: stored.Subject, Since: b.clock.Local(stored.Since), Detail: stored.Detail}
	return a.Worded(string(a.Device)).In(words.English)
}
