package gateway

import (
	"fmt"
	"time"

	"github.com/tapwheel/tapwheel/store"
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
	SourceMQTT        store.Source = "mqtt"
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
}

// Reply answers a request. OK means that its changes are on disk.
type Reply struct {
	RequestID string `json:"request_id,omitempty"`
	Verb      Verb   `json:"verb"`
	OK        bool   `json:"ok"`
	*Outcome
	*Page
	Error *Error `json:"error,omitempty"`
	// Held says that a lock is in force although it could not be stored.
	Held bool `json:"held,omitempty"`
}

// Outcome is what an accepted request did.
type Outcome struct {
	Changed int `json:"changed"`
	Created int `json:"created"`
	// Skipped counts the locked members that an override of a group left alone.
	Skipped *int `json:"skipped,omitempty"`
	// From and Until are an override's start, and its latest end.
	From  time.Time `json:"from,omitzero"`
	Until time.Time `json:"until,omitzero"`
	// Duplicate says the request had been applied already, and did nothing.
	Duplicate bool `json:"duplicate,omitempty"`
	// Status is set when the request concerned one device that still exists.
	Status *DeviceStatus `json:"status,omitempty"`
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
