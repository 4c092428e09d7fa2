package sheet

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/words"
)

// Result is what an import did, or in a dry run would do. Unless OK, nothing
// was applied and Problems says why.
type Result struct {
	OK     bool `json:"ok"`
	DryRun bool `json:"dry_run"`
	// Outdated marks a dry run given in place of applying an earlier one, which no longer holds.
	Outdated bool `json:"outdated,omitempty"`
	// These count devices and groups' schedules.
	Created   int `json:"created"`
	Changed   int `json:"changed"`
	Unchanged int `json:"unchanged"`

	Changes  []Change       `json:"changes"`
	Notes    []words.Phrase `json:"notes,omitempty"`
	Warnings []Warning      `json:"warnings,omitempty"`
	Problems []Problem      `json:"problems,omitempty"`
}

// Warning is something that a sheet may do, but that looks like a slip.
type Warning struct {
	Code api.WarningCode `json:"code"`
	Problem
}

const (
	warnHeading  api.WarningCode = "heading"
	warnUnlisted api.WarningCode = "unlisted"
)

// Digest stands for a dry run's changes, and for the state of what they change.
type Digest string

// Digest is known only in the process that made the result, and before [Result.In].
func (r Result) Digest() Digest {
	sum := sha256.New()
	for _, c := range r.Changes {
		fmt.Fprintf(sum, "%q %q %q %q\n", c.Device, c.Group, c.etag, c.Fields)
	}
	return Digest(hex.EncodeToString(sum.Sum(nil)))
}

// Refusal is the result for a sheet with problems.
func Refusal(problems []Problem, dryRun bool) Result {
	return Result{DryRun: dryRun, Changes: []Change{}, Problems: listed(problems)}
}

// Change is how one device, or else one group's schedule, differs from what was stored.
type Change struct {
	Row     int               `json:"row"`
	Device  devices.ID        `json:"device,omitempty"`
	Group   devices.GroupName `json:"group,omitempty"`
	Created bool              `json:"created"`
	Fields  []Difference      `json:"fields"`

	etag api.ETag // of what was stored
}

// Difference is one value before and after; "" means that there is none.
type Difference struct {
	Field Column `json:"field"`
	From  string `json:"from"`
	To    string `json:"to"`
}

// Windows stands in a [Difference] for the days, on and off of all an entry's rows.
const Windows Column = "windows"

// In puts the result into a language, after which each phrase is a plain string in JSON.
// It reuses the result's lists.
func (r Result) In(language words.Language) Result {
	for i, note := range r.Notes {
		r.Notes[i] = words.Verbatim(note.In(language))
	}
	for i, warning := range r.Warnings {
		r.Warnings[i].Message = words.Verbatim(warning.Message.In(language))
	}
	for i, problem := range r.Problems {
		r.Problems[i].Message = words.Verbatim(problem.Message.In(language))
	}
	if language != words.Chinese {
		return r
	}
	for _, change := range r.Changes {
		for i, d := range change.Fields {
			change.Fields[i].From, change.Fields[i].To = valueIn(language, d.Field, d.From), valueIn(language, d.Field, d.To)
		}
	}
	return r
}

// valueIn translates a value, unless it is a person's own text.
func valueIn(language words.Language, c Column, value string) string {
	if !slices.Contains([]Column{Windows, Enabled, WorkdayAs, Apply}, c) && (c != Calendars || value != none) {
		return value
	}
	return words.Term(value).In(language)
}
