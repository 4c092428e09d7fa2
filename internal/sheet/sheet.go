// Package sheet reads and writes devices and schedules as a spreadsheet, a row
// a window. [Read] and the writers need no gateway; [Import] and [Export] touch
// no file.
package sheet

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// Sheet is what a file says, with the rows of each device or group put together.
type Sheet struct {
	// Headers holds the columns that it has, each as a message names it: "E (开机时间)".
	Headers map[Column]string `json:"headers"`
	Entries []Entry           `json:"entries"`
	// Notes tell of cells that are left out on purpose.
	Notes []words.Phrase `json:"notes,omitempty"`
	// Problems, if there are any, keep the whole sheet from being applied.
	Problems []Problem `json:"problems,omitempty"`
	// Language is that of the headers when the sheet is written.
	Language words.Language `json:"-"`
}

func (s *Sheet) has(c Column) bool { return s.Headers[c] != "" }

// Entry is a device or, with no Device, the schedule of a group. A field means
// nothing unless the sheet has its column.
type Entry struct {
	Row int `json:"row,omitempty"` // its first
	// Later holds the row of each value that the first row leaves blank.
	Later map[Column]int `json:"later,omitempty"`

	Device devices.ID `json:"device,omitempty"`
	devices.Details
	// Schedule is nil for a device that follows its group.
	Schedule *schedule.Schedule `json:"schedule,omitempty"`
	// Heading is set if its one row has only an id, and stands above a fuller row.
	Heading Likelihood `json:"heading,omitempty"`
}

// Likelihood is how much a row looks like a heading.
type Likelihood string

// The likelihoods.
const (
	Possible Likelihood = "possible"
	Likely   Likelihood = "likely"
)

// blankEntry is what a row of blank cells means, if it has a schedule.
func blankEntry() Entry {
	return Entry{Details: devices.Details{Address: devices.Address{Profile: devices.Native}}, Schedule: &schedule.Schedule{Enabled: true, Apply: schedule.ApplyNow}}
}

func (e *Entry) rowOf(c Column) int { return cmp.Or(e.Later[c], e.Row) }

// Problem is a reason to refuse a sheet. Row is the number that Excel shows, or
// 0 if the problem is with the whole file. Column may be empty.
type Problem struct {
	Row     int          `json:"row,omitempty"`
	Column  string       `json:"column,omitempty"`
	Message words.Phrase `json:"message"`
}

func (p Problem) Error() string {
	switch {
	case p.Row == 0:
		return p.Message.String()
	case p.Column == "":
		return fmt.Sprintf("row %d: %s", p.Row, p.Message)
	}
	return fmt.Sprintf("row %d, column %s: %s", p.Row, p.Column, p.Message)
}

// compare orders problems by row. Those with no row go last.
func (p Problem) compare(other Problem) int { return cmp.Compare(uint(p.Row-1), uint(other.Row-1)) }

// listed puts problems in the order of their rows, and cuts them at the limit.
func listed(problems []Problem) []Problem {
	slices.SortStableFunc(problems, Problem.compare)
	if len(problems) > MaxProblems {
		problems = append(problems[:MaxProblems], Problem{Message: words.Say("sheet.limit.problems", MaxProblems)})
	}
	return problems
}
