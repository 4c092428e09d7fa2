// Package api is the gateway's vocabulary: requests, replies, statuses, topics
// and what reads give. It holds no state. Its JSON is what goes over the wire.
package api

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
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
	VerbSite     Verb = "site"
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
	ID   string
	Verb Verb
	Actor
	Changes []Change
	// Listed says the changes came as "items", so errors name their index.
	Listed bool
	// Digest, unless zero, makes a repeat of the request do nothing.
	Digest store.Digest
	// Delivery does so for a broker's own repeat of one that has no Digest.
	Delivery Delivery
}

// Delivery is how a broker handed a request over. The zero value is for one that is never sent again.
type Delivery struct {
	// Mark stands for its packet id and its bytes.
	Mark store.Digest
	// Again says that the broker has sent it before.
	Again bool
}

// By gives the request as an actor's.
func (r Request) By(actor Actor) Request {
	r.Actor = actor
	return r
}

// Change is one item of a request. Its values are well formed: the gateway
// checks only what depends on its state.
type Change interface{ Target() Target }

// Target is what a change is about. It has one of its fields.
type Target struct {
	Device   devices.ID
	Group    devices.GroupName
	Calendar schedule.CalendarName
	Site     bool
}

// Missing refuses a request or a read whose target does not exist.
func (t Target) Missing() *Error {
	switch {
	case t.Group != "":
		return Refusal(CodeNotFound, "group", "group.missing", t.Group)
	case t.Calendar != "":
		return Refusal(CodeNotFound, "calendar", "calendar.missing", t.Calendar)
	}
	return Refusal(CodeNotFound, "device", "device.missing", t.Device)
}

// IfMatch is a change that applies only if its target had an etag just before the request.
type IfMatch struct {
	ETag ETag
	Change
}

// IfAbsent is a change that applies only if its target did not exist just before the request.
type IfAbsent struct{ Change }

// Expecting makes a change depend on its target's etag, which is empty for one that does not exist.
func Expecting(etag ETag, change Change) Change {
	if etag == "" {
		return IfAbsent{change}
	}
	return IfMatch{etag, change}
}

// Condition gives a change without its condition, and the etag that it asks for, if it asks.
func Condition(change Change) (plain Change, wanted ETag, asks bool) {
	switch c := change.(type) {
	case IfMatch:
		return c.Change, c.ETag, true
	case IfAbsent:
		return c.Change, "", true
	}
	return change, "", false
}

// Objection is why one of a list of changes would be refused.
type Objection struct {
	Item int
	*Error
}

// Review is what changes would meet as one request.
type Review struct {
	Objections []Objection
	Warnings   []Warning
	// Effects are given for a lone change to a device or a group.
	Effects []Effect
}

// Effect is what a change of hours would do to one device at once.
type Effect struct {
	Device devices.ID
	Name   string
	// Before and After are the wanted states.
	Before, After devices.State
	// WaitsUntil is the first edge, if the device would be left alone until then.
	WaitsUntil time.Time
}
