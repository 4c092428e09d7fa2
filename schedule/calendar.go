package schedule

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"
)

// The limits of calendars.
const (
	MaxEntries   = 5000 // in one calendar
	MaxEntryDays = 366  // from an entry's first date to its last
	MaxCalendars = 16   // that one schedule follows
)

// CalendarName names a calendar.
type CalendarName string

// As says how a date is treated: [AsOff], [AsWorkday], or a weekday such as "mon".
type As string

const (
	// AsOff starts no window on the date.
	AsOff As = "off"
	// AsWorkday runs the windows of the weekday that each schedule names for it.
	AsWorkday As = "workday"
)

// AsWeekday runs the windows of day.
func AsWeekday(day time.Weekday) As { return As(shortDayNames[day]) }

// ParseAs reads "off", "workday", or the name of a weekday.
func ParseAs(text string) (As, error) {
	if as := As(strings.ToLower(strings.TrimSpace(text))); as == AsOff || as == AsWorkday {
		return as, nil
	}
	day, err := ParseWeekday(text)
	if err != nil {
		return "", fmt.Errorf(`%.32q: write "off", "workday" or a weekday such as "fri"`, text)
	}
	return AsWeekday(day), nil
}

// Entry is a run of dates, both ends included, that a calendar treats alike.
type Entry struct {
	From  Date   `json:"from"`
	To    Date   `json:"to"`
	As    As     `json:"as"`
	Label string `json:"label,omitempty"`
}

// Validate says why the entry's last date cannot be used.
func (e Entry) Validate() error {
	switch {
	case e.To < e.From:
		return fmt.Errorf("%s is before the first date, %s", e.To, e.From)
	case e.To-e.From >= MaxEntryDays:
		return fmt.Errorf("%s to %s is over %d days; check the years, or split it", e.From, e.To, MaxEntryDays)
	}
	return nil
}

// Calendar is dates that do not run as their own weekday. It never changes.
// Its JSON is {"days": [entries]}.
type Calendar struct {
	entries []Entry
	spans   []span // in order of date, and disjoint
}

// span is the dates on which one entry wins.
type span struct {
	from, to Date
	entry    int
}

// NewCalendar takes valid entries. The last that names a date wins it.
func NewCalendar(entries []Entry) *Calendar {
	c := &Calendar{entries: entries}
	for i, e := range entries {
		first := c.search(e.From)
		end := first + sort.Search(len(c.spans)-first, func(n int) bool { return c.spans[first+n].from > e.To })
		pieces := []span{{e.From, e.To, i}}
		if first < end {
			if old := c.spans[first]; old.from < e.From {
				pieces = slices.Insert(pieces, 0, span{old.from, e.From - 1, old.entry})
			}
			if old := c.spans[end-1]; old.to > e.To {
				pieces = append(pieces, span{e.To + 1, old.to, old.entry})
			}
		}
		c.spans = slices.Replace(c.spans, first, end, pieces...)
	}
	return c
}

// search gives the index of the first span that ends on or after date.
func (c *Calendar) search(date Date) int {
	return sort.Search(len(c.spans), func(i int) bool { return c.spans[i].to >= date })
}

// Entries gives the entries as they were written. The caller must not change them.
func (c *Calendar) Entries() []Entry { return c.entries }

// On gives the entry that decides a date, if one does.
func (c *Calendar) On(date Date) (Entry, bool) {
	if i := c.search(date); i < len(c.spans) && c.spans[i].from <= date {
		return c.entries[c.spans[i].entry], true
	}
	return Entry{}, false
}

// Next gives the first date that the calendar names, at or after from.
func (c *Calendar) Next(from Date) (Date, bool) {
	if i := c.search(from); i < len(c.spans) {
		return max(from, c.spans[i].from), true
	}
	return 0, false
}

// Last gives the last date that the calendar names.
func (c *Calendar) Last() (Date, bool) {
	if len(c.spans) == 0 {
		return 0, false
	}
	return c.spans[len(c.spans)-1].to, true
}

// With gives a calendar in which more entries have the last word. Entries that
// no longer decide any date are left out, so adding the same ones again adds nothing.
func (c *Calendar) With(more []Entry) *Calendar {
	all := NewCalendar(slices.Concat(c.entries, more))
	decides := make([]bool, len(all.entries))
	for _, s := range all.spans {
		decides[s.entry] = true
	}
	var kept []Entry
	for i, e := range all.entries {
		if decides[i] {
			kept = append(kept, e)
		}
	}
	return NewCalendar(kept)
}

type calendarJSON struct {
	Days []Entry `json:"days"`
}

// MarshalJSON writes no entries as [], never as null.
func (c *Calendar) MarshalJSON() ([]byte, error) {
	return json.Marshal(calendarJSON{append([]Entry{}, c.entries...)})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (c *Calendar) UnmarshalJSON(data []byte) error {
	var stored calendarJSON
	err := json.Unmarshal(data, &stored)
	for _, e := range stored.Days {
		err = errors.Join(err, e.Validate())
	}
	if err == nil {
		*c = *NewCalendar(stored.Days)
	}
	return err
}
