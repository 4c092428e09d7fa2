package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/schedule"
)

const groupOverrideHelp = "it goes to the group's present members"

func onCommand(o *options) *cobra.Command {
	return overrideCommand(o, "on", "  tapwheel on lobby-1 --for 30m\n  tapwheel on --group hall --from 18:00 --until 22:00\n  tapwheel on lobby-1 --in 10m")
}

func offCommand(o *options) *cobra.Command {
	return overrideCommand(o, "off", "  tapwheel off lobby-1 --for 2h\n  tapwheel off --group classrooms --until monday")
}

func overrideCommand(o *options, state, example string) *cobra.Command {
	var what target
	cmd := &cobra.Command{
		Use:   state + " {DEVICE | --group GROUP}",
		Short: "Switch " + state + " for a while, whatever the schedule says",
		Long: "Switch " + state + ` for a while. This replaces the previous override, and ends by itself:
unless you say when, at the schedule's next change or after 2 hours, whichever is first.
An "off" may last for days, and an "on" for 24 hours at most.

WHEN is a time, or a weekday or a date with or without a time, in the gateway's zone.
A time or a weekday means the next one: at 19:05, "19:00" is tomorrow.`,
		Example: example,
	}
	flags := cmd.Flags()
	lengths := map[string]*string{
		"for": flags.String("for", "", "end after this `LENGTH` of time, such as 30m, 2h or 1d"),
		"in":  flags.String("in", "", "start after this `LENGTH` of time"),
	}
	from, until := flags.String("from", "", "start `WHEN`, such as 18:00"), flags.String("until", "", "end `WHEN`, such as monday or \"2026-09-14 07:00\"")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if (flags.Changed("for") && flags.Changed("until")) || (flags.Changed("in") && flags.Changed("from")) {
			return usagef("give only one of --for and --until, and only one of --in and --from")
		}
		request := what.payload()
		request["state"] = state
		for key, text := range lengths {
			if _, ok := protocol.ParseDuration(*text); ok {
				request[key] = *text
			} else if flags.Changed(key) {
				return usagef("--%s: %q is %s", key, *text, protocol.DurationRemedy)
			}
		}
		cfg, err := o.located()
		if err != nil {
			return err
		}
		wait, _ := protocol.ParseDuration(*lengths["in"])
		after := time.Now().Add(wait).In(cfg.Zone)
		for _, flag := range []struct{ key, text string }{{"from", *from}, {"until", *until}} {
			if flags.Changed(flag.key) {
				if after, err = parseWhen(flag.text, after); err != nil {
					return usagef("--%s: %w", flag.key, err)
				}
				request[flag.key] = after
			}
		}
		return o.send(cmd, gateway.VerbOverride, request.encode(), func(w io.Writer, outcome gateway.Outcome) error {
			return describeOverride(w, what.String()+": "+state, outcome)
		})
	}
	return o.withJSON(what.takenBy(cmd, groupOverrideHelp))
}

// parseWhen reads a date, or else the first such weekday or time after an instant, in that instant's zone.
func parseWhen(text string, after time.Time) (time.Time, error) {
	zone := after.Location()
	if instant, err := time.Parse(time.RFC3339, text); err == nil {
		return instant.In(zone), nil
	}
	day, clock, _ := strings.Cut(strings.TrimSpace(text), " ")
	date, notDate := schedule.ParseDate(day)
	weekday, notWeekday := schedule.ParseWeekday(day)
	if notDate != nil && notWeekday != nil {
		clock = text
	} else if clock == "" {
		clock = "00:00"
	}
	at, err := schedule.ParseTime(clock)
	if err != nil {
		return time.Time{}, fmt.Errorf(`%.40q is not understood; write it as "18:00", "monday", "mon 07:00" or "2026-09-14 07:00"`, text)
	}
	if notDate != nil {
		date = schedule.DateOf(after, zone)
		for !date.At(at, zone).After(after) || (notWeekday == nil && date.Weekday() != weekday) {
			date++
		}
	}
	return date.At(at, zone), nil
}

func describeOverride(w io.Writer, subject string, outcome gateway.Outcome) error {
	text := fmt.Sprintf("%s from %s until %s", subject, formatInstant(outcome.From), formatInstant(outcome.Until))
	if outcome.Until.IsZero() {
		text = "nothing was switched"
	}
	if skipped := outcome.Skipped; skipped != nil && *skipped > 0 {
		text += "; skipped " + count(*skipped, "locked device")
	}
	if _, err := fmt.Fprintln(w, text); err != nil {
		return err
	}
	return describeDevice(w, outcome)
}

func autoCommand(o *options) *cobra.Command {
	var what target
	return o.withJSON(what.takenBy(&cobra.Command{
		Use:   "auto {DEVICE | --group GROUP}",
		Short: "End an override, and return to the schedule",
		Long:  "End an override. For a device, this also ends what was chosen at its button.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			request := what.payload()
			request["state"] = "auto"
			return o.send(cmd, gateway.VerbOverride, request.encode(), func(w io.Writer, outcome gateway.Outcome) error {
				if _, err := fmt.Fprintf(w, "%s: no override\n", &what); err != nil {
					return err
				}
				return describeDevice(w, outcome)
			})
		},
	}, groupOverrideHelp))
}
