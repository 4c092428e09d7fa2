package api

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/words"
)

// Reply answers a request. OK means that its changes are on disk.
type Reply struct {
	RequestID string `json:"request_id,omitempty"`
	Verb      Verb   `json:"verb"`
	OK        bool   `json:"ok"`
	*Outcome
	*Page
	// Data answers a read. Next, unless empty, asks for its next page.
	Data  json.RawMessage `json:"data,omitempty"`
	Next  string          `json:"next,omitempty"`
	Error *Error          `json:"error,omitempty"`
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

// In gives a copy whose messages are in a language.
func (r Reply) In(language words.Language) Reply {
	r.Error, r.Warnings = r.Error.In(language), slices.Clone(r.Warnings)
	for i, warning := range r.Warnings {
		r.Warnings[i] = warning.In(language)
	}
	return r
}

// Page is one part of the answer to sync.
type Page struct {
	Page      int              `json:"page"` // from 1
	Pages     int              `json:"pages"`
	Revisions []StoredRevision `json:"revisions"`
}

// StoredRevision is the revision that one verb has stored for one target.
type StoredRevision struct {
	Verb     Verb   `json:"verb"`
	Device   string `json:"device,omitempty"`
	Group    string `json:"group,omitempty"`
	Calendar string `json:"calendar,omitempty"`
	Revision int64  `json:"revision"`
	Modified bool   `json:"modified"`
	Deleted  bool   `json:"deleted"`
}
