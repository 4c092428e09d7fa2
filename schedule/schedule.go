package schedule

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/words"
)

// Apply says when a new schedule first acts on a device.
type Apply string

const (
	// ApplyNow sends the wanted state at once.
	ApplyNow Apply = "now"
	// ApplyNextEdge leaves a device that is not wanted on alone until the next edge.
	ApplyNextEdge Apply = "next_edge"
)

// MaxWindows is the most windows that one schedule may have.
const MaxWindows = 64

// Schedule is a schedule as stored and printed. Its JSON is the long form without
// target or revision. A struct that embeds it inherits MarshalJSON, and so
// marshals without its own fields.
type Schedule struct {
	Windows  []Window `json:"windows"`
	Timezone string   `json:"timezone,omitempty"` // "" means the gateway's
	Enabled  bool     `json:"enabled"`
	// Ready makes each window's On the time by which the water is hot.
	Ready bool  `json:"ready,omitempty"`
	Apply Apply `json:"apply"`
	// Calendars is nil to follow the default ones, and empty to follow none.
	Calendars []CalendarName `json:"calendars,omitzero"`
	// WorkdayAs is as in [Following].
	WorkdayAs As `json:"workday_as,omitempty"`
}

// Kept gives a copy to keep for long. One with a single window, as most devices have, is one allocation.
func (s Schedule) Kept() *Schedule {
	if len(s.Windows) != 1 {
		return new(s)
	}
	both := &struct {
		Schedule
		window [1]Window
	}{s, [1]Window(s.Windows)}
	both.Windows = both.window[:]
	return &both.Schedule
}

// MarshalJSON writes no windows as [], never as null.
func (s Schedule) MarshalJSON() ([]byte, error) {
	type fields Schedule
	if s.Windows == nil {
		s.Windows = []Window{}
	}
	return json.Marshal(fields(s))
}

// Equal reports whether both have the same settings and the same windows in the
// same order. Nil equals only nil.
func (s *Schedule) Equal(o *Schedule) bool {
	if s == nil || o == nil {
		return s == o
	}
	return s.Timezone == o.Timezone && s.Enabled == o.Enabled && s.Ready == o.Ready && s.Apply == o.Apply &&
		slices.EqualFunc(s.Windows, o.Windows, Window.Equal) && s.WorkdayAs == o.WorkdayAs &&
		slices.Equal(s.Calendars, o.Calendars) && (s.Calendars == nil) == (o.Calendars == nil)
}

// Phrase gives the schedule on one line: its windows, then whatever is not a default.
// The windows are one argument, which keeps it short and quick to make.
func (s *Schedule) Phrase() words.Phrase {
	windows := make([]string, len(s.Windows))
	for i, w := range s.Windows {
		windows[i] = w.String()
	}
	var parts []words.Phrase
	add := func(wanted bool, kind words.Kind, args ...any) {
		if wanted {
			parts = append(parts, words.Say(kind, args...))
		}
	}
	add(len(windows) > 0, "summary.hours", strings.Join(windows, "; "))
	add(len(windows) == 0, "summary.no_windows")
	add(s.Ready, "summary.ready")
	add(!s.Enabled, "summary.disabled")
	add(s.Timezone != "", "summary.zone", s.Timezone)
	add(s.Calendars != nil, "summary.calendars", words.Join("list.comma", s.Calendars))
	add(s.WorkdayAs != "", "summary.workdays", s.WorkdayAs)
	add(s.Apply == ApplyNextEdge, "summary.next_edge")
	return words.Join("list.semicolon", parts)
}

func (s *Schedule) String() string { return s.Phrase().String() }

// Timetable places the schedule in a zone, under the calendars of some names.
func (s *Schedule) Timetable(zone *time.Location, names []CalendarName, calendars map[CalendarName]*Calendar) Timetable {
	timetable := Timetable{Windows: s.Windows, Zone: zone}
	if len(names) > 0 {
		timetable.Exceptions = &Following{Names: names, Calendars: calendars, WorkdayAs: s.WorkdayAs}
	}
	return timetable
}
