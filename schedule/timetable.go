package schedule

import (
	"iter"
	"time"
)

// Exceptions says which weekday's windows start on a date.
type Exceptions interface {
	// RunsAs gives the date's own weekday when there is no exception.
	// If runs is false, no window starts on that date.
	RunsAs(Date) (day time.Weekday, runs bool)
	// NextException gives the first excepted date at or after from. If from is itself excepted,
	// it may give a later date, so long as those before that one all run as from does.
	NextException(from Date) (Date, bool)
}

// Timetable is windows placed in a zone. It is a cheap value with no state of its
// own, meant to be built at each use.
type Timetable struct {
	Windows    []Window       // valid, in any order
	Zone       *time.Location // required
	Exceptions Exceptions     // may be nil
}

// Edge is a change of state.
type Edge struct {
	At time.Time
	On bool // the state from At onwards
}

// searchSteps bounds the work of a search, whatever the exceptions. A step covers a week or more.
const searchSteps = 106

// search is how far a search for a change must still go.
type search struct {
	steps   int
	through Date // it covers this date even when its steps are spent
}

// At gives the state at t and the first instant after t at which it changes, in
// the timetable's zone. That instant is zero if the state never changes. Behind
// exceptions or dates that change nothing for over two years it may be zero too, so
// whoever waits on it asks again within that time. At does not allocate.
func (tt Timetable) At(t time.Time) (on bool, until time.Time) { return tt.at(t, t) }

// at is At that misses no change before through.
func (tt Timetable) at(t, through time.Time) (on bool, until time.Time) {
	left := search{searchSteps, wallTime(through.Unix()).date() + 1}
	on, change, changes := tt.nextChange(highestReading(t, tt.Zone), &left)
	for changes {
		unix, reads := change.firstReached(tt.Zone)
		if reads == change {
			return on, time.Unix(unix, 0).In(tt.Zone)
		}
		// The clock jumps over the change, and perhaps over the change back too.
		var onAfterJump bool
		if onAfterJump, change, changes = tt.nextChange(reads, &left); onAfterJump != on {
			return on, time.Unix(unix, 0).In(tt.Zone)
		}
	}
	return on, time.Time{}
}

// Edges yields the changes in [from, to), in order.
func (tt Timetable) Edges(from, to time.Time) iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		on, at := tt.at(from.Add(-time.Nanosecond), to)
		for !at.IsZero() && at.Before(to) && yield(Edge{At: at, On: !on}) {
			on, at = tt.at(at, to)
		}
	}
}

// WindowAt gives a window that covers t, and the date on which it started.
func (tt Timetable) WindowAt(t time.Time) (w Window, started Date, ok bool) {
	now := highestReading(t, tt.Zone)
	for date := now.date(); date >= now.date()-1; date-- {
		day := tt.dayOf(date)
		for _, w := range tt.Windows {
			if start, end := w.span(date); start <= now && now < end && w.startsOn(day) {
				return w, date, true
			}
		}
	}
	return Window{}, 0, false
}

// nextChange is At on the wall clock. It searches a week at a time, and leaps to
// the end of a run of like dates once a week of it has shown no change.
func (tt *Timetable) nextChange(now wallTime, left *search) (on bool, change wallTime, changes bool) {
	for {
		today := now.date()
		horizon := today + 8 // seven whole days lie between today and this
		change = tt.coveredUntil(now, horizon)
		if on = change > now; !on {
			change = tt.nextStart(now, horizon)
		}
		if change < horizon.wall(0) {
			return on, change, true
		}
		left.steps--
		if len(tt.Windows) == 0 || left.steps < 0 && today > left.through {
			return on, 0, false
		}
		// Today counts, as its windows may reach into those seven days.
		turn := tt.nextTurn(today)
		if max(turn, today) > lastDate {
			return on, 0, false
		}
		now = max(turn, horizon).wall(0) - 1
	}
}

// nextTurn gives a date before which all weeks from the given date on are alike.
// It is after lastDate if they always are.
func (tt *Timetable) nextTurn(from Date) Date {
	turn := lastDate + 1
	if tt.Exceptions != nil {
		if exception, ok := tt.Exceptions.NextException(from); ok {
			turn = exception
		}
	}
	for _, w := range tt.Windows {
		if w.Dated != nil {
			turn = min(turn, w.nextTurn(from))
		}
	}
	return turn
}

// coveredUntil gives the end of the unbroken run of windows that covers now, or
// now if none does. It ignores windows that start on or after the horizon.
func (tt *Timetable) coveredUntil(now wallTime, horizon Date) wallTime {
	reach := now
	for date := now.date() - 1; date < horizon && date.wall(0) <= reach; date++ {
		day := tt.dayOf(date)
		for grew := true; grew; {
			grew = false
			for i := range tt.Windows {
				w := &tt.Windows[i]
				if start, end := w.span(date); start <= reach && reach < end && w.startsOn(day) {
					reach, grew = end, true
				}
			}
		}
	}
	return reach
}

// nextStart gives the first start of a window after now, or the horizon if none comes sooner.
func (tt *Timetable) nextStart(now wallTime, horizon Date) wallTime {
	first := horizon.wall(0)
	for date := now.date(); date.wall(0) < first; date++ {
		day := tt.dayOf(date)
		for i := range tt.Windows {
			w := &tt.Windows[i]
			if start, end := w.span(date); now < start && start < end && w.startsOn(day) {
				first = min(first, start)
			}
		}
	}
	return first
}

// Starting gives the windows that start on a date, and says whether that is because they name it.
func (tt Timetable) Starting(date Date) (windows []Window, named bool) {
	day := tt.dayOf(date)
	for _, w := range tt.Windows {
		if w.startsOn(day) {
			windows = append(windows, w)
		}
	}
	return windows, day.named
}

func (tt *Timetable) dayOf(date Date) day {
	for i := range tt.Windows {
		if d := tt.Windows[i].Dated; d != nil && d.names(date) {
			return day{date: date, named: true}
		}
	}
	if tt.Exceptions == nil {
		return day{date: date, runs: 1 << date.Weekday()}
	}
	if weekday, runs := tt.Exceptions.RunsAs(date); runs {
		return day{date: date, runs: 1 << weekday}
	}
	return day{date: date}
}
