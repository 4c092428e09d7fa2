package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
)

func whyCommand(o *options) *cobra.Command {
	return o.withJSON(&cobra.Command{
		Use:   "why DEVICE",
		Short: "Explain why a device is on or off",
		Long:  "Say what is wanted, which rule decided it, what the device last said, and what happens next.",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			client, err := o.client()
			if err != nil {
				return err
			}
			explanation, err := client.Why(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if o.json {
				return writeJSON(cmd.OutOrStdout(), explanation)
			}
			return why{explanation}.write(cmd.OutOrStdout())
		},
	})
}

// why puts an explanation into words.
type why struct{ api.Explanation }

func (y why) write(w io.Writer) error {
	name := string(y.Status.Device)
	if y.Status.Name != nil {
		name += " (" + *y.Status.Name + ")"
	}
	headline := name + " should be " + y.Status.Wanted.String() + "."
	if y.Status.Wanted == devices.None {
		headline = name + " is left as it is."
	}
	rows := [][]string{{"Because:", y.rule(y.Rules[0])}}
	for _, outranked := range y.Rules[1:] {
		rows = append(rows, []string{"Outranks:", y.rule(outranked)})
	}
	rows = append(rows, []string{"Device:", y.device()}, []string{"Next:", y.next()})
	for _, booking := range y.Bookings {
		rows = append(rows, []string{"Later:", y.rule(booking)})
	}
	if _, err := fmt.Fprintln(w, headline); err != nil {
		return err
	}
	return writeTable(w, rows)
}

// when leaves out the date if it is today's.
func (y why) when(t time.Time) string {
	layout := "15:04"
	if t.Second() != 0 {
		layout += ":05"
	}
	if t.Format(time.DateOnly) != y.At.Format(time.DateOnly) {
		layout = "Mon 2006-01-02 " + layout
	}
	return t.Format(layout)
}

func (y why) rule(o api.Opinion) string {
	id := string(y.Status.Device)
	switch o.Reason {
	case devices.ReasonLock:
		return fmt.Sprintf("it was locked off at %s%s; `tapwheel unlock %s` ends that", y.when(o.Since), inBrackets(o.Note), id)
	case devices.ReasonFault:
		return fmt.Sprintf("it reported a fault at %s%s; have it inspected, then run `tapwheel unlock %s`", y.when(o.Since), inBrackets(o.Note), id)
	case devices.ReasonButton:
		lasts := "until someone ends it"
		if !o.Until.IsZero() {
			lasts = "until " + y.when(o.Until)
		}
		return fmt.Sprintf("someone switched it %s at its button at %s, which holds %s; `tapwheel auto %s` ends that", o.State, y.when(o.Since), lasts, id)
	case devices.ReasonOverride:
		return fmt.Sprintf("an override%s has it %s from %s until %s", madeBy(o), o.State, y.when(o.Since), y.when(o.Until))
	case devices.ReasonClock:
		return "the gateway's clock is not trusted, so schedules are paused; set the clock, or run `tapwheel clock trust`"
	case devices.ReasonSchedule:
		return y.schedule()
	case devices.ReasonRelease:
		return "the gateway had it on, and " + y.idle()
	case devices.ReasonNone:
	}
	return y.idle()
}

func inBrackets(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

func (y why) whose() string {
	if y.Schedule.Group != "" {
		return "the schedule of group " + string(y.Schedule.Group)
	}
	return "its own schedule"
}

func (y why) idle() string {
	switch s := y.Schedule; {
	case s == nil:
		return "it has no schedule"
	case !s.Enabled:
		return y.whose() + " is disabled"
	default:
		return y.whose() + " first acts at " + y.when(s.WaitsUntil)
	}
}

func (y why) schedule() string {
	s := y.Schedule
	var text string
	switch {
	case s.Window != nil:
		text = y.whose() + " has it on " + s.Window.String()
	case len(s.Windows) == 0:
		text = y.whose() + " has no window today"
	default:
		times := make([]string, len(s.Windows))
		for i, w := range s.Windows {
			times[i] = w.On.String() + "-" + w.Off.String()
		}
		text = y.whose() + " has it on only " + strings.Join(times, " and ") + " today"
	}
	if e := s.Entry; e != nil {
		kind := cmp.Or(map[schedule.As]string{schedule.AsOff: "a day off", schedule.AsWorkday: "a make-up workday"}[e.As], "run as "+string(e.As))
		text += fmt.Sprintf("; calendar %s makes %s %s%s", s.Calendar, s.Date, kind, inBrackets(e.Label))
	}
	return text
}

func (y why) device() string {
	s := y.Status
	var parts []string
	switch {
	case y.BrokerDown:
		parts = append(parts, "the local broker cannot be reached, so nothing is sent or heard")
	case s.Online != nil && !*s.Online:
		parts = append(parts, "it is offline")
	}
	switch {
	case y.Heard.IsZero():
		parts = append(parts, "it has not given its state since the gateway started")
	case s.Reported == devices.None:
		parts = append(parts, "it was last heard at "+y.when(y.Heard))
	case s.Confirmed:
		parts = append(parts, fmt.Sprintf("it confirmed %s at %s", s.Reported, y.when(y.Heard)))
	default:
		parts = append(parts, fmt.Sprintf("it last said %s, at %s", s.Reported, y.when(y.Heard)))
	}
	if y.Unanswered > 0 {
		parts = append(parts, count(y.Unanswered, "command")+" went unconfirmed")
	}
	if !y.Retry.IsZero() {
		parts = append(parts, "the next try is at "+y.when(y.Retry))
	}
	return strings.Join(parts, "; ")
}

func (y why) next() string {
	switch s := y.Status; {
	case s.Starts != nil:
		return "it waits its turn, and starts at about " + y.when(*s.Starts)
	case s.Next != nil:
		return s.Next.State.String() + " at " + y.when(s.Next.At)
	}
	return "no change is planned"
}
