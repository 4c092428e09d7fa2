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
)

// The limits of a sheet.
const (
	MaxBytes         = 32 << 20
	MaxUnzippedBytes = 256 << 20 // of a workbook
	MaxRows          = 300_000   // that are not empty
	MaxMerges        = 20_000    // merged cells in a workbook
	MaxColumns       = 100
	MaxProblems      = 10_000 // that are listed

	maxLineBytes = 64 << 10
)

// Sheet is what a file says, with the rows of each device or group put together.
type Sheet struct {
	// Headers holds the columns that it has, each as a message names it: "E (开机时间)".
	Headers map[Column]string `json:"headers"`
	Entries []Entry           `json:"entries"`
	// Notes tell of cells that are left out on purpose.
	Notes []string `json:"notes,omitempty"`
	// Problems, if there are any, keep the whole sheet from being applied.
	Problems []Problem `json:"problems,omitempty"`
}

func (s *Sheet) has(c Column) bool { return s.Headers[c] != "" }

// Entry is a device or, with no Device, the schedule of a group. A field means
// nothing unless the sheet has its column.
type Entry struct {
	Row int `json:"row,omitempty"` // its first
	// Later holds the row of each value that the first row leaves blank.
	Later map[Column]int `json:"later,omitempty"`

	Device  devices.ID          `json:"device,omitempty"`
	Name    string              `json:"name,omitempty"`
	Group   devices.GroupName   `json:"group,omitempty"`
	Circuit devices.CircuitName `json:"circuit,omitempty"`
	Profile devices.ProfileName `json:"profile,omitempty"`
	Topic   string              `json:"topic,omitempty"`
	Watts   int32               `json:"watts,omitempty"`
	// Schedule is nil for a device that follows its group.
	Schedule *schedule.Schedule `json:"schedule,omitempty"`
}

// blankEntry is what a row of blank cells means, if it has a schedule.
func blankEntry() Entry {
	return Entry{Profile: devices.Native, Schedule: &schedule.Schedule{Enabled: true, Apply: schedule.ApplyNow}}
}

func (e *Entry) rowOf(c Column) int { return cmp.Or(e.Later[c], e.Row) }

// Problem is a reason to refuse a sheet. Row is the number that Excel shows, or
// 0 if the problem is with the whole file. Column may be empty.
type Problem struct {
	Row     int    `json:"row,omitempty"`
	Column  string `json:"column,omitempty"`
	Message string `json:"message"`
}

func (p Problem) Error() string {
	switch {
	case p.Row == 0:
		return p.Message
	case p.Column == "":
		return fmt.Sprintf("row %d: %s", p.Row, p.Message)
	}
	return fmt.Sprintf("row %d, column %s: %s", p.Row, p.Column, p.Message)
}

// listed puts problems in the order of their rows, and cuts them at the limit.
func listed(problems []Problem) []Problem {
	slices.SortStableFunc(problems, func(a, b Problem) int {
		return cmp.Compare(uint(a.Row-1), uint(b.Row-1)) // those with no row go last
	})
	if len(problems) > MaxProblems {
		problems = append(problems[:MaxProblems], Problem{Message: fmt.Sprintf("only the first %d problems are listed", MaxProblems)})
	}
	return problems
}
