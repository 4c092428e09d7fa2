package schedule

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
}

func (e *WindowError) Error() string { return e.Field + ": " + e.Problem }

// Validate returns a [*WindowError] if the window cannot be used.
func (w Window) Validate() error {
	const outOfRange = "not between 00:00 and 24:00"
	switch {
	case w.Days&Daily == 0:
		return &WindowError{"days", "a window needs at least one day; " + daysRemedy}
	case w.On < 0 || w.On > EndOfDay:
		return &WindowError{"on", outOfRange}
	case w.Off < 0 || w.Off > EndOfDay:
		return &WindowError{"off", outOfRange}
	case w.On == EndOfDay:
		return &WindowError{"on", `a window cannot start at 24:00; start it at "00:00" on the next day`}
	case w.On == w.Off:
		return &WindowError{"off", "on and off are both " + w.On.String() + `; for the whole day, write "00:00" and "24:00"`}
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
