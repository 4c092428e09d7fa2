package api

import (
	"cmp"

	"github.com/tapwheel/tapwheel/words"
)

// WarningCode is the kind of a warning.
type WarningCode string

// The kinds of warning.
const (
	WarnCreated        WarningCode = "created"
	WarnOvernight      WarningCode = "overnight"
	WarnWatts          WarningCode = "watts"
	WarnTopic          WarningCode = "command_topic"
	WarnSimilarGroup   WarningCode = "similar_group"
	WarnSimilarCircuit WarningCode = "similar_circuit"
	WarnNoMembers      WarningCode = "no_members"
	WarnNoSchedule     WarningCode = "no_schedule"
	WarnZone           WarningCode = "timezone"
	WarnDatesPassed    WarningCode = "dates_passed"
	WarnLeapDay        WarningCode = "leap_day"
	WarnNoDaysOff      WarningCode = "no_days_off"
	WarnCalendarsKept  WarningCode = "calendars_kept"
)

// Warning names something that was accepted, but looks like a slip.
type Warning struct {
	Code    WarningCode `json:"code"`
	Message string      `json:"message"`
	// Cause is Message for every language. Neither it nor Item crosses the wire.
	Cause words.Phrase `json:"-"`
	// Item is the index of the change that it is about.
	Item int `json:"-"`
}

// Warn builds a Warning.
func Warn(code WarningCode, cause words.Phrase) Warning {
	return Warning{Code: code, Message: cause.String(), Cause: cause}
}

// Phrase is the message.
func (w Warning) Phrase() words.Phrase { return cmp.Or(w.Cause, words.Verbatim(w.Message)) }

// In gives a copy whose message is in a language.
func (w Warning) In(language words.Language) Warning {
	w.Message = w.Phrase().In(language)
	return w
}
