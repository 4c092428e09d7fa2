package gateway

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

// Verb is the kind of a request, and the last level of its topic.
type Verb string

// The verbs.
const (
	VerbSchedule Verb = "schedule"
	VerbDevice   Verb = "device"
	VerbCalendar Verb = "calendar"
	VerbOverride Verb = "override"
	VerbLock     Verb = "lock"
	VerbDelete   Verb = "delete"
	VerbSync     Verb = "sync"
	// VerbImport mixes changes of several verbs. It has no topic.
	VerbImport Verb = "import"
)

// The ways in, as the history names them.
const (
	SourceMQTT                     = store.SourceMQTT
	SourceCommandLine store.Source = "command line"
	SourceConsole     store.Source = "console"
	SourceAPI         store.Source = "api"
)

// Request is a list of changes that apply together or not at all. Every way
// into the gateway builds one.
type Request struct {
	ID      string
	Verb    Verb
	Source  store.Source
	Changes []Change
	// Listed says the changes came as "items", so errors name their index.
	Listed bool
	// Digest, unless zero, makes a repeat of the request do nothing.
	Digest store.Digest
}

// Change is one item of a request. Its values are well formed: the gateway
// checks only what depends on its state.
type Change interface {
	stage(*draft) *Error
	target() target
}

// Reply answers a request. OK means that its changes are on disk.
type Reply struct {
	RequestID string `json:"request_id,omitempty"`
	Verb      Verb   `json:"verb"`
	OK        bool   `json:"ok"`
	*Outcome
	*Page
	Error *Error `json:"error,omitempty"`
	// Warnings name what was accepted, but looks like a slip.
	Warnings []Warning `json:"warnings,omitempty"`
	// Held says that a lock is in force although it could not be stored.
	Held bool `json:"held,omitempty"`
}

// Outcome is what an accepted request did.
type Outcome struct {
	Changed int `json:"changed"`
	Created int `json:"created"`
	// Skipped counts the members that a group's on or auto left under something else.
	Skipped *int `json:"skipped,omitempty"`
	// Replaced lists the first overrides and holds that an override ended.
	Replaced []Replaced `json:"replaced,omitempty"`
	// From and Until are an override's start, and its latest end.
	From  time.Time `json:"from,omitzero"`
	Until time.Time `json:"until,omitzero"`
	// Duplicate says the request had been applied already, and did nothing.
	Duplicate bool `json:"duplicate,omitempty"`
	// Status is set when the request concerned one device that still exists.
	Status *DeviceStatus `json:"status,omitempty"`
}

// Replaced is an override or a hold that was ended, on so many devices.
type Replaced struct {
	Opinion
	Devices int `json:"devices"`
}

// Refuse returns the reply that turns r down.
func (r Request) Refuse(err *Error) Reply {
	return Reply{RequestID: r.ID, Verb: r.Verb, Error: err}
}

// Code is the kind of a refusal.
type Code string

// The codes.
const (
	CodeInvalid     Code = "invalid"
	CodeStale       Code = "stale"
	CodeConflict    Code = "conflict"
	CodeExpired     Code = "expired"
	CodeLocked      Code = "locked"
	CodeNotFound    Code = "not_found"
	CodeTooLarge    Code = "too_large"
	CodeUnavailable Code = "unavailable"
)

// Error says why a request was refused, and what to do about it.
type Error struct {
	Code    Code   `json:"code"`
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
	// Cause is Message for every language. It does not cross the wire.
	Cause words.Phrase `json:"-"`
}

// Refuse builds an Error.
func Refuse(code Code, field string, cause words.Phrase) *Error {
	return &Error{Code: code, Field: field, Message: cause.String(), Cause: cause}
}

func refuse(code Code, field string, kind words.Kind, args ...any) *Error {
	return Refuse(code, field, words.Say(kind, args...))
}

// Phrase is the message, without the field.
func (e *Error) Phrase() words.Phrase { return cmp.Or(e.Cause, words.Verbatim(e.Message)) }

// In gives a copy whose message is in a language.
func (e *Error) In(language words.Language) *Error {
	if e == nil {
		return nil
	}
	return &Error{Code: e.Code, Field: e.Field, Message: e.Phrase().In(language), Cause: e.Cause}
}

// In gives a copy whose messages are in a language.
func (r Reply) In(language words.Language) Reply {
	r.Error, r.Warnings = r.Error.In(language), slices.Clone(r.Warnings)
	for i, warning := range r.Warnings {
		r.Warnings[i] = warning.In(language)
	}
	return r
}

// Errorf builds an Error.
func Errorf(code Code, field, format string, args ...any) *Error {
	return &Error{Code: code, Field: field, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string {
	if e.Field == "" {
		return e.Message
	}
	return e.Field + ": " + e.Message
}
