package schedule

import (
	"slices"
	"time"

	"github.com/tapwheel/tapwheel/words"
)

// MaxDates is the most dates that one window may name.
const MaxDates = 100

// When says on which kind of date a window starts. The zero value is a date that is not a day off.
type When string

// WhenDaysOff starts a window only on dates that a calendar makes a day off.
const WhenDaysOff When = "days_off"

// Dated is what ties a window to dates. It is not changed once a window has it.
type Dated struct {
	// From and To are the first and last dates on which the window may start. Either may be
	// zero. Yearly ones come as a pair, and cross the new year if To is the earlier.
	From Bound `json:"from,omitzero"`
	To   Bound `json:"to,omitzero"`
	// Dates, in order and each once, stand in place of Days and of the other fields.
	// On such a date only the windows that name it start.
	Dates []Date `json:"dates,omitempty"`
	When  When   `json:"when,omitempty"`
}

// Dating gives the window's Dated, which is zero for a weekly window.
func (w Window) Dating() Dated {
	if w.Dated == nil {
		return Dated{}
	}
	return *w.Dated
}

// WithDating gives the window tied to other dates, which it puts in order. The zero Dated makes it weekly.
func (w Window) WithDating(d Dated) Window {
	w.Dated = nil
	if !d.equal(Dated{}) {
		w.Dated = &Dated{d.From, d.To, slices.Compact(slices.Sorted(slices.Values(d.Dates))), d.When}
	}
	return w
}

func (d Dated) equal(o Dated) bool {
	return d.From == o.From && d.To == o.To && d.When == o.When && slices.Equal(d.Dates, o.Dates)
}

// FormatDates gives the form "2027-06-07, 2027-06-08".
func FormatDates(dates []Date) string { return words.List(dates, ", ") }

func (d Dated) validate(days Days) error {
	if len(d.Dates) > 0 {
		return d.validateDates(days)
	}
	switch {
	case days&Daily == 0:
		return wrongWindow("days", "window.no_days")
	case d.When != "" && d.When != WhenDaysOff:
		return wrongWindow("when", "window.when")
	case d.From.Yearly() && !d.To.Yearly():
		return wrongWindow("to", "window.yearly_pair")
	case d.To.Yearly() && !d.From.Yearly():
		return wrongWindow("from", "window.yearly_pair")
	case !d.To.Yearly() && d.To != 0 && d.To < d.From:
		return wrongWindow("to", "entry.backwards", d.To, d.From)
	}
	return nil
}

func (d Dated) validateDates(days Days) error {
	switch {
	case days != 0:
		return wrongWindow("dates", "window.days_and_dates")
	case d.From != 0 || d.To != 0 || d.When != "":
		return wrongWindow("dates", "window.dates_alone")
	case len(d.Dates) > MaxDates:
		return wrongWindow("dates", "window.many_dates", MaxDates)
	case !slices.IsSorted(d.Dates):
		return wrongWindow("dates", "window.dates_order")
	}
	return nil
}

func (d *Dated) names(date Date) bool {
	_, found := slices.BinarySearch(d.Dates, date)
	return found
}

// spans reports whether a date lies from From to To.
func (d *Dated) spans(date Date) bool {
	day := boundOf(date)
	if !d.From.Yearly() {
		return d.From <= day && (day <= d.To || d.To == 0)
	}
	if day %= oneYear; d.From <= d.To {
		return d.From <= day && day <= d.To
	}
	return d.From <= day || day <= d.To
}

// nextTurn gives the first date, at or after from, that is named or on which the range begins or is over.
// It is after lastDate if there is none.
func (d *Dated) nextTurn(from Date) Date {
	next := lastDate + 1
	if i, _ := slices.BinarySearch(d.Dates, from); i < len(d.Dates) {
		next = d.Dates[i]
	}
	// The day after To may be one that no month has, which stands for the first of the next.
	for _, turn := range [...]Bound{d.From, d.To + min(d.To, 1)} {
		if turn == 0 {
			continue
		}
		if turn.Yearly() {
			if turn += boundOf(from-1) / oneYear * oneYear; turn.date() < from {
				turn += oneYear
			}
		}
		if date := turn.date(); date >= from {
			next = min(next, date)
		}
	}
	return next
}

// Ended gives the last date on which a window could start, if every window has one and is over at t.
// Such a timetable is never on again.
func (tt Timetable) Ended(t time.Time) (last Date, ended bool) {
	for _, w := range tt.Windows {
		var final Date
		switch d := w.Dating(); {
		case len(d.Dates) > 0:
			final = d.Dates[len(d.Dates)-1]
		case d.To != 0 && !d.To.Yearly():
			final = d.To.date()
		default:
			return 0, false
		}
		if _, end := w.span(final); end > highestReading(t, tt.Zone) {
			return 0, false
		}
		last = max(last, final)
	}
	return last, len(tt.Windows) > 0
}

// SkipsLeapDay reports whether a yearly range ends on 28 February, and none holds the 29th.
func SkipsLeapDay(windows []Window) bool {
	const leapDay Bound = 2028_02_29
	return slices.ContainsFunc(windows, func(w Window) bool { return w.Dating().To == 2_28 && !w.spans(leapDay.date()) }) &&
		!slices.ContainsFunc(windows, func(w Window) bool { return w.Dating().From.Yearly() && w.spans(leapDay.date()) })
}
