package schedule

import "github.com/tapwheel/tapwheel/words"

// Window is a span in which a device is on: from On up to, but not including, Off.
// If Off is earlier than On, it ends on the next day. Days are the days it starts on.
type Window struct {
	Days Days      `json:"days"`
	On   TimeOfDay `json:"on"`
	Off  TimeOfDay `json:"off"`
}

// String gives the form "mon-fri 07:00-18:00".
func (w Window) String() string { return w.Days.String() + " " + w.On.String() + "-" + w.Off.String() }

// WindowError says which field of a window is wrong, and how to mend it.
type WindowError struct {
	Field   string // "days", "on" or "off"
	Problem string
	Cause   words.Phrase // Problem, for every language
}

func wrongWindow(field string, kind words.Kind, args ...any) error {
	cause := words.Say(kind, args...)
	return &WindowError{field, cause.String(), cause}
}

func (e *WindowError) Error() string { return e.Field + ": " + e.Problem }

// Validate returns a [*WindowError] if the window cannot be used.
func (w Window) Validate() error {
	switch {
	case w.Days&Daily == 0:
		return wrongWindow("days", "window.no_days")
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

// span gives the window's ends when it starts on the given date.
func (w Window) span(date Date) (start, end wallTime) {
	start, end = date.wall(w.On), date.wall(w.Off)
	if end < start {
		end += secondsPerDay
	}
	return start, end
}
