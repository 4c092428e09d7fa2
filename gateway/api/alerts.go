package api

import (
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/words"
)

// AlertKind names what is wrong.
type AlertKind string

// The kinds of alert.
const (
	AlertLink        AlertKind = "link"
	AlertClock       AlertKind = "clock"
	AlertStorage     AlertKind = "storage"
	AlertConfig      AlertKind = "config"
	AlertNotify      AlertKind = "notify"
	AlertCalendar    AlertKind = "calendar"
	AlertStuckOn     AlertKind = "stuck_on"
	AlertNoPower     AlertKind = "no_power"
	AlertNeverRests  AlertKind = "never_rests"
	AlertFault       AlertKind = "fault"
	AlertButton      AlertKind = "button"
	AlertFlapping    AlertKind = "flapping"
	AlertOffline     AlertKind = "offline"
	AlertUnconfirmed AlertKind = "unconfirmed"
	AlertLate        AlertKind = "late"
)

// AlertKinds lists every kind, causes before their symptoms.
var AlertKinds = []AlertKind{AlertLink, AlertClock, AlertStorage, AlertConfig, AlertNotify, AlertCalendar, AlertStuckOn, AlertFault, AlertNeverRests, AlertNoPower, AlertButton, AlertFlapping, AlertOffline, AlertUnconfirmed, AlertLate}

// Alert is something wrong that a person can put right.
type Alert struct {
	Kind   AlertKind  `json:"kind"`
	Device devices.ID `json:"device,omitempty"`
	// Subject names what is wrong, where that is not just the device.
	Subject string    `json:"subject,omitempty"`
	Since   time.Time `json:"since"`
	Message string    `json:"message"`
	Remedy  string    `json:"remedy"`
	// Problem and Fix are Message and Remedy for every language, and Detail is
	// the end of Problem. They do not cross the wire.
	Problem, Fix, Detail words.Phrase `json:"-"`
}

// Text gives the catalogue's text for the alert under a prefix, such as "alert." or "remedy.".
// That is KIND, which takes the device's name or else the subject. A subject may have
// its own, KIND.SUBJECT, and a device's kind has KIND.site for any other subject.
func (a Alert) Text(prefix words.Kind, name string) words.Phrase {
	kind := words.Kind(a.Kind)
	switch own := kind + "." + words.Kind(a.Subject); {
	case a.Device != "" && a.Subject != "":
		return words.Say(prefix+kind, words.Say("alert.released", a.Device, a.Subject))
	case a.Device != "":
		return words.Say(prefix+kind, name)
	case words.Has("alert." + kind + ".site"):
		kind += ".site"
	case words.Has("alert." + own):
		kind = own
	}
	return words.Say(prefix+kind, a.Subject)
}

// Worded gives a copy with its Problem and Fix. The problem calls its device by name.
func (a Alert) Worded(name string) Alert {
	a.Problem = words.Join("list.colon", []words.Phrase{a.Text("alert.", name), a.Detail})
	a.Fix = a.Text("remedy.", string(a.Device))
	return a
}

// In gives a copy whose message and remedy are in a language.
func (a Alert) In(language words.Language) Alert {
	a.Message, a.Remedy = a.Problem.In(language), a.Fix.In(language)
	return a
}

// FaultCause words a fault's cause, which is named by its profile, such as "errors = overtemp".
func FaultCause(cause string) words.Phrase {
	for word := range strings.FieldsSeq(strings.ToLower(cause)) {
		if kind := words.Kind("cause." + word); words.Has(kind) {
			return words.Say(kind, cause)
		}
	}
	return words.Verbatim(cause)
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
