package gateway

import (
	"slices"

	"github.com/tapwheel/tapwheel/store"
)

// AlertKind names what is wrong.
type AlertKind string

// The kinds of alert.
const (
	AlertLink        AlertKind = "link"
	AlertClock       AlertKind = "clock"
	AlertStorage     AlertKind = "storage"
	AlertOffline     AlertKind = "offline"
	AlertUnconfirmed AlertKind = "unconfirmed"
)

// AlertKinds lists every kind, causes before their symptoms.
var AlertKinds = []AlertKind{AlertLink, AlertClock, AlertStorage, AlertOffline, AlertUnconfirmed}

func (k AlertKind) rank() int { return slices.Index(AlertKinds, k) }

// describe puts an alert into words.
func (c *Core) describe(a *store.Alert) Alert {
	shown := Alert{Kind: AlertKind(a.Kind), Device: a.Device, Subject: a.Subject, Since: c.local(a.Since)}
	shown.Message, shown.Remedy = wordsFor(a)
	if a.Detail != "" {
		shown.Message += ": " + a.Detail
	}
	return shown
}

func wordsFor(a *store.Alert) (message, remedy string) {
	device := string(a.Device)
	if a.Subject != "" {
		device = "the switch that was " + device + " (" + a.Subject + ")"
	}
	switch AlertKind(a.Kind) {
	case AlertLink:
		if a.Subject == cloudLink {
			return "the cloud broker cannot be reached", "check the uplink and the [cloud] settings; schedules keep running meanwhile"
		}
		return "the local broker cannot be reached", "check that it is running, and the [local] settings; nothing switches until it is back"
	case AlertClock:
		return "the clock is not trusted, so schedules are paused", "connect a time server or set the clock; if it is right, run `tapwheel clock trust`"
	case AlertStorage:
		return "changes cannot be stored", "free some space, or repair the disk that holds state_dir; schedules keep running meanwhile"
	case AlertOffline:
		return device + " is offline", "check its power and its network"
	case AlertUnconfirmed:
		return device + " has not confirmed a command for 5 minutes", "check its power and its network, and that it uses this broker and its own topics"
	}
	return a.Kind, ""
}
