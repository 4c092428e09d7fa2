package schedule

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/words"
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
		return "", words.Say("entry.as", fmt.Sprintf("%.32s", text))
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

// Days counts the entry's dates that fall on the given weekdays.
func (e Entry) Days(weekdays Days) (n int) {
	for date := e.From; date <= min(e.To, e.From+6); date++ {
		if weekdays.Has(date.Weekday()) {
			n += int(e.To-date)/7 + 1
		}
	}
	return n
}

// Validate says why the entry's last date cannot be used.
func (e Entry) Validate() error {
	switch {
	case e.To < e.From:
		return words.Say("entry.backwards", e.To, e.From)
	case e.To-e.From >= MaxEntryDays:
		return words.Say("entry.long", e.From, e.To, MaxEntryDays)
	}
	return nil
}

// Calendar is dates that do not run as their own weekday. It never changes.
// Its JSON is {"days": [entries]}.
type Calendar struct {
	entries []Entry
	spans   []span // in order of date, and disjoint
	digest  uint64
}

// span is the dates on which one entry wins.
type span struct {
	from, to Date
	entry    int
	alikeTo  Date // the end of the unbroken spans, from this one on, that share an As
}

// NewCalendar takes valid entries. The last that names a date wins it.
// Its work follows the number of entries, not of dates.
func NewCalendar(entries []Entry) *Calendar {
	spans := spansOf(entries, 0)
	for i := len(spans) - 1; i >= 0; i-- {
		s := &spans[i]
		s.alikeTo = s.to
		if i+1 < len(spans) && spans[i+1].from == s.to+1 && entries[spans[i+1].entry].As == entries[s.entry].As {
			s.alikeTo = spans[i+1].alikeTo
		}
	}
	hash := fnv.New64a()
	for _, e := range entries {
		_, _ = fmt.Fprintf(hash, "%d %d %s %d %s", e.From, e.To, e.As, len(e.Label), e.Label) // a hash takes any write
	}
	return &Calendar{entries, spans, hash.Sum64()}
}

// Digest stands for the entries as they were written, in any run of the program. It costs nothing to ask for.
func (c *Calendar) Digest() uint64 { return c.digest }

// spansOf lays later entries over earlier ones, and numbers them from first.
func spansOf(entries []Entry, first int) []span {
	switch len(entries) {
	case 0:
		return nil
	case 1:
		return []span{{from: entries[0].From, to: entries[0].To, entry: first}}
	}
	half := len(entries) / 2
	under, over := spansOf(entries[:half], first), spansOf(entries[half:], first+half)
	spans := make([]span, 0, len(under)+len(over))
	for _, top := range over {
		for len(under) > 0 && under[0].from <= top.to {
			if s := under[0]; s.from < top.from {
				s.to = min(s.to, top.from-1)
				spans = append(spans, s)
			}
			if under[0].to > top.to {
				under[0].from = top.to + 1
			} else {
				under = under[1:]
			}
		}
		spans = append(spans, top)
	}
	return append(spans, under...)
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

// Runs gives what the calendar says of its dates, in order, with consecutive like dates
// joined. Calendars that treat every date alike have equal runs. A run may be of any length.
func (c *Calendar) Runs() (runs []Entry) {
	for _, s := range c.spans {
		e := c.entries[s.entry]
		if last := len(runs) - 1; last >= 0 && runs[last].To+1 == s.from && runs[last].As == e.As && runs[last].Label == e.Label {
			runs[last].To = s.to
		} else {
			runs = append(runs, Entry{From: s.from, To: s.to, As: e.As, Label: e.Label})
		}
	}
	return runs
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
