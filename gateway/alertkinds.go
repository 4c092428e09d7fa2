package gateway

import (
	"slices"

	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

// AlertKind names what is wrong.
type AlertKind string

// The kinds of alert.
const (
	AlertLink        AlertKind = "link"
	AlertClock       AlertKind = "clock"
	AlertStorage     AlertKind = "storage"
	AlertCalendar    AlertKind = "calendar"
	AlertFault       AlertKind = "fault"
	AlertButton      AlertKind = "button"
	AlertFlapping    AlertKind = "flapping"
	AlertOffline     AlertKind = "offline"
	AlertUnconfirmed AlertKind = "unconfirmed"
)

// AlertKinds lists every kind, causes before their symptoms.
var AlertKinds = []AlertKind{AlertLink, AlertClock, AlertStorage, AlertCalendar, AlertFault, AlertButton, AlertFlapping, AlertOffline, AlertUnconfirmed}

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
	if name := words.Kind(a.Kind + "." + a.Subject); a.Device == "" && words.Has("alert."+name) {
		return words.Say("alert." + name).String(), words.Say("remedy." + name).String()
	}
	device := string(a.Device)
	if a.Subject != "" {
		device = "the switch that was " + device + " (" + a.Subject + ")"
	}
	switch AlertKind(a.Kind) {
	case AlertLink:
		if a.Subject == httpLink {
			return "the console and the API cannot be served", "mend the cause, or set another port as http.listen; schedules keep running meanwhile"
		}
		if a.Subject == cloudLink {
			return "the cloud broker cannot be reached", "check the uplink and the [cloud] settings; schedules keep running meanwhile"
		}
		return "the local broker cannot be reached", "check that it is running, and the [local] settings; nothing switches until it is back"
	case AlertClock:
		return "the clock is not trusted, so schedules are paused", "connect a time server or set the clock; if it is right, run `tapwheel clock trust`"
	case AlertStorage:
		return "changes cannot be stored", "free some space, or repair the disk that holds state_dir; schedules keep running meanwhile"
	case AlertCalendar:
		return "the calendar " + a.Subject + " has no dates ahead", "add the next holidays with `tapwheel calendar import " + a.Subject + " FILE`; until then every date runs as its own weekday"
	case AlertFault:
		return device + " reported a fault, and is kept off", "have it inspected, then run `tapwheel unlock " + device + "`"
	case AlertButton:
		return device + " was switched off at its button", "check it for a leak; it stays off until its schedule next starts, or the button is pressed again"
	case AlertFlapping:
		return device + " keeps switching or reconnecting by itself", "check its supply, its load, its button and its signal; until it is steady it is switched on more slowly, and its button may only switch it off"
	case AlertOffline:
		if a.Device == "" {
			return "the bridge at " + a.Subject + " is offline, and its devices with it", "check that the bridge is running and connected to the local broker"
		}
		return device + " is offline", "check its power and its network"
	case AlertUnconfirmed:
		return device + " does not confirm its commands", "check its power and its network, and that it uses this broker and its own topics"
	}
	return a.Kind, ""
}
