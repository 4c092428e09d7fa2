package schedule

import "github.com/tapwheel/tapwheel/words"

// Window is a span in which a device is on: from On up to, but not including, Off.
// If Off is earlier than On, it ends on the next day. Days are the days it starts on.
type Window struct {
	Days Days      `json:"days,omitempty"`
	On   TimeOfDay `json:"on"`
	Off  TimeOfDay `json:"off"`
	// Dated is nil for a window that runs every week. [Window.Dating] reads it safely.
	*Dated
}

// Equal reports whether both have the same days, times and dates.
func (w Window) Equal(o Window) bool {
	return w.Days == o.Days && w.On == o.On && w.Off == o.Off && w.Dating().equal(o.Dating())
}

// String gives the form "mon-fri 07:00-18:00", "wed 10:00-12:00 from 07-01 to 08-31 when days_off"
// or "2027-06-07, 2027-06-08 06:00-12:00".
func (w Window) String() string {
	d, times := w.Dating(), " "+w.On.String()+"-"+w.Off.String()
	if len(d.Dates) > 0 {
		return FormatDates(d.Dates) + times
	}
	text := w.Days.String() + times
	for _, part := range [...][2]string{{" from ", d.From.String()}, {" to ", d.To.String()}, {" when ", string(d.When)}} {
		if part[1] != "" {
			text += part[0] + part[1]
		}
	}
	return text
}

// WindowError says which field of a window is wrong, and how to mend it.
type WindowError struct {
	Field string // its key, such as "days" or "off"
	Cause words.Phrase
}

func wrongWindow(field string, kind words.Kind, args ...any) error {
	return &WindowError{field, words.Say(kind, args...)}
}

func (e *WindowError) Error() string { return e.Field + ": " + e.Cause.String() }

// Validate returns a [*WindowError] if the window cannot be used.
func (w Window) Validate() error {
	if err := w.Dating().validate(w.Days); err != nil {
		return err
	}
	switch {
	case w.On < 0 || w.On > EndOfDay:
		return wrongWindow("on", "window.range")
	case w.Off < 0 || w.Off > EndOfDay:
		return wrongWindow("off", "window.range")
	case w.On == EndOfDay:
		return wrongWindow("on", "window.starts_late")
	case w.On == w.Off:
		return wrongWindow("off", "window.empty", w.On)
	}
	return nil
}

// day is what decides which windows start on a date.
type day struct {
	date Date
	// runs is the one weekday whose windows start. It is empty on a day off, and if a window names the date.
	runs  Days
	named bool
}

func (w *Window) startsOn(d day) bool {
	if w.Dated == nil {
		return w.Days&d.runs != 0
	}
	return w.datedStartsOn(d)
}

func (w *Window) datedStartsOn(d day) bool {
	switch {
	case d.named:
		return w.names(d.date)
	case w.When == WhenDaysOff:
		return d.runs == 0 && w.Days.Has(d.date.Weekday()) && w.spans(d.date)
	}
	return w.Days&d.runs != 0 && w.spans(d.date)
}

// span gives the window's ends when it starts on the given date.
func (w *Window) span(date Date) (start, end wallTime) {
	start, end = date.wall(w.On), date.wall(w.Off)
	if end < start {
		end += secondsPerDay
	}
	return start, end
}
