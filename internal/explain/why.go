// Package explain puts what the gateway knows into words: why a device is as it
// is, alerts, and history. The command line and the console both show these.
package explain

import (
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// Medium is where words are read. A rule's remedy is the catalogue's
// "why.REASON.MEDIUM", since a page has a button where a terminal has a command.
type Medium words.Kind

// The media.
const (
	Terminal Medium = "terminal"
	page     Medium = "page"
)

// Line is one part of an explanation.
type Line struct{ Label, Text words.Phrase }

// Why gives a line for each rule, for the device, for what is next, for its backstop, and for each booking.
func Why(e api.Explanation, medium Medium) (lines []Line) {
	y, label := why{e, medium}, words.Say("why.because")
	for _, rule := range y.Rules {
		lines, label = append(lines, Line{label, y.advised(rule)}), words.Say("why.outranks")
	}
	lines = append(lines, Line{words.Say("why.device"), y.device()}, Line{words.Say("why.next"), y.next()})
	if s := y.Status; s.Backstop != nil {
		lines = append(lines, Line{words.Say("why.backstop"), words.Say("why.backstop.at", y.when(*s.Backstop))})
	} else if s.Unprotected != nil {
		lines = append(lines, Line{words.Say("why.backstop"), words.Say("why.backstop.none", s.Unprotected.Phrase())})
	}
	for _, booking := range y.Bookings {
		lines = append(lines, Line{words.Say("why.later"), y.advised(booking)})
	}
	return lines
}

type why struct {
	api.Explanation
	medium Medium
}

func clauses(parts ...words.Phrase) words.Phrase { return words.Join("list.semicolon", parts) }

func aside(text words.Phrase) words.Phrase {
	if text.IsZero() {
		return text
	}
	return words.Say("aside", text)
}

// when leaves out the date if it is today's.
func (y why) when(t time.Time) words.Phrase {
	layout := "15:04"
	if t.Second() != 0 {
		layout += ":05"
	}
	if date := t.Format(time.DateOnly); date != y.At.Format(time.DateOnly) {
		return words.Say("why.dated", t.Format("Mon"), date, t.Format(layout))
	}
	return words.Verbatim(t.Format(layout))
}

func (y why) advised(o api.Opinion) words.Phrase {
	if remedy := words.Kind("why." + string(o.Reason) + "." + string(y.medium)); words.Has(remedy) {
		return clauses(y.rule(o), words.Say(remedy, y.Status.Device))
	}
	return y.rule(o)
}

func (y why) rule(o api.Opinion) words.Phrase {
	switch o.Reason {
	case devices.ReasonLock:
		return words.Say("why.lock", y.when(o.Since), aside(signedNote(o)))
	case devices.ReasonFault:
		return words.Say("why.fault", y.when(o.Since), aside(api.FaultCause(o.Note)))
	case devices.ReasonButton:
		if o.Until.IsZero() {
			return words.Say("why.button_open", o.State, y.when(o.Since))
		}
		return words.Say("why.button", o.State, y.when(o.Since), y.when(o.Until))
	case devices.ReasonOverride:
		return words.Say("why.override", MadeBy(o), o.State, y.when(o.Since), y.when(o.Until))
	case devices.ReasonClock:
		return words.Say("why.clock")
	case devices.ReasonWarmup:
		return y.warmup(o)
	case devices.ReasonBudget:
		return waiting(o.Wait)
	case devices.ReasonSchedule:
		return clauses(y.hours(), y.calendar())
	case devices.ReasonRelease:
		return words.Say("why.release", y.idle())
	case devices.ReasonNone:
	}
	return y.idle()
}

// MadeBy says, in brackets, who made an override, or else where it came from.
func MadeBy(o api.Opinion) words.Phrase {
	maker := words.Term(o.Source)
	if o.By != "" {
		maker = words.Say("people.by", o.By)
	}
	if o.Group == "" {
		return aside(maker)
	}
	return aside(words.Say("why.for_group", maker, o.Group))
}

// signedNote is a lock's note, and whom to ask before unlocking.
func signedNote(o api.Opinion) words.Phrase {
	switch {
	case o.By == "":
		return words.Verbatim(o.Note)
	case o.Note == "":
		return words.Say("people.by", o.By)
	}
	return words.Say("people.note_by", o.By, o.Note)
}

func (y why) whose() words.Phrase {
	if y.Schedule.Group != "" {
		return words.Say("why.groups", y.Schedule.Group)
	}
	return words.Say("why.own")
}

func (y why) idle() words.Phrase {
	switch {
	case y.Schedule == nil:
		return words.Say("why.no_schedule")
	case !y.Schedule.Enabled:
		return words.Say("why.disabled", y.whose())
	}
	return words.Say("why.waits", y.whose(), y.when(y.Schedule.WaitsUntil))
}

func (y why) hours() words.Phrase {
	switch s := y.Schedule; {
	case s.Window != nil:
		return words.Say("why.inside", y.whose(), s.Window)
	case s.Ended != nil:
		return words.Say("why.ended", y.whose(), *s.Ended)
	case len(s.Windows) == 0:
		return words.Say("why.no_window", y.whose())
	}
	var times []string
	for _, w := range y.Schedule.Windows {
		times = append(times, w.On.String()+"-"+w.Off.String())
	}
	return words.Say("why.outside", y.whose(), words.Join("list.and", times))
}

func (y why) calendar() words.Phrase {
	s := y.Schedule
	if s.Named {
		return words.Say("why.named", s.Date)
	}
	if s.Entry == nil {
		return words.Phrase{}
	}
	as := words.Say("why.as", s.Entry.As)
	if s.Entry.As == schedule.AsOff || s.Entry.As == schedule.AsWorkday {
		as = words.Say("why.as." + words.Kind(s.Entry.As))
	}
	return words.Say("why.calendar", s.Calendar, s.Date, as, aside(words.Verbatim(s.Entry.Label)))
}

func (y why) device() words.Phrase {
	s := y.Status
	var reach, said, flows, unanswered, retry words.Phrase
	switch {
	case y.BrokerDown:
		reach = words.Say("why.broker_down")
	case s.Online != nil && !*s.Online:
		reach = words.Say("why.offline")
	}
	switch {
	case y.Heard.IsZero():
		said = words.Say("why.unheard")
	case s.Reported == devices.None:
		said = words.Say("why.heard", y.when(y.Heard))
	case s.Confirmed:
		said = words.Say("why.confirmed", s.Reported, y.when(y.Heard))
	default:
		said = words.Say("why.said", s.Reported, y.when(y.Heard))
	}
	if y.PowerCheck == api.PowerFlows {
		flows = words.Say("why.power_flows")
	}
	if y.Unanswered > 0 {
		unanswered = words.Say("why.unanswered", y.Unanswered)
	}
	if !y.Retry.IsZero() {
		retry = words.Say("why.retry", y.when(y.Retry))
	}
	return clauses(reach, said, flows, unanswered, retry)
}

func (y why) next() words.Phrase {
	switch s := y.Status; {
	case s.Starts != nil:
		return words.Say("why.starts", y.when(*s.Starts))
	case s.Reason == devices.ReasonBudget:
		return words.Say("why.no_start")
	case s.Next != nil:
		return words.Say("why.edge", s.Next.State, y.when(s.Next.At))
	}
	return words.Say("why.no_change")
}
