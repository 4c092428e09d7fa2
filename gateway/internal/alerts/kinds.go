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

// describe puts an alert into words. They are the catalogue's "alert.KIND" and
// "remedy.KIND", which take the device or else the subject. A subject may have
// its own, under KIND.SUBJECT, and a device's kind has KIND.site for any other subject.
func (b *Board) describe(a *store.Alert) api.Alert {
	name, about := words.Kind(a.Kind), words.Verbatim(string(a.Device))
	switch own := name + "." + words.Kind(a.Subject); {
	case a.Device != "" && a.Subject != "":
		about = words.Say("alert.released", a.Device, a.Subject)
	case a.Device != "":
	case words.Has("alert." + name + ".site"):
		name, about = name+".site", words.Verbatim(a.Subject)
	case words.Has("alert." + own):
		name = own
	default:
		about = words.Verbatim(a.Subject)
	}
	return api.Alert{
		Kind: api.AlertKind(a.Kind), Device: a.Device, Subject: a.Subject, Since: b.clock.Local(a.Since),
		Problem: words.Join("list.colon", []words.Phrase{words.Say("alert."+name, about), a.Detail}), Fix: words.Say("remedy."+name, about),
	}.In(words.English)
}
