package api

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
)

// The verbs that only read.
const (
	VerbGet     Verb = "get"
	VerbWhy     Verb = "why"
	VerbHistory Verb = "history"
	VerbUsage   Verb = "usage"
)

// Query is a read. A zero field was not given.
type Query struct {
	ID   string
	Verb Verb
	// Refusal says that it could not be understood.
	Refusal *Error
	Target
	// After is the next of the page before.
	After string
	// Since, Until and Limit are for history, and From and To for usage.
	Since, Until time.Time
	Limit        int
	From, To     schedule.Date
}

// Refuse returns the reply that turns q down.
func (q Query) Refuse(err *Error) Reply { return Request{ID: q.ID, Verb: q.Verb}.Refuse(err) }

// UsageRow is one device on one date, and the group that it was last in then.
type UsageRow struct {
	Device devices.ID        `json:"device"`
	Group  devices.GroupName `json:"group,omitempty"`
	DateUse
}

// SetSite sets the calendars of the schedules that name none. With nil, they are the configuration's again.
type SetSite struct{ Calendars []schedule.CalendarName }

// Target is what the change is about.
func (SetSite) Target() Target { return Target{Site: true} }

// SiteETag covers the site's calendars.
func SiteETag(calendars []schedule.CalendarName) ETag {
	var content []byte
	for _, name := range calendars {
		content = append(append(content, name...), 0)
	}
	return etagOf(content)
}
