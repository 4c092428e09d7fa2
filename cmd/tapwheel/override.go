package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/control"
	"github.com/tapwheel/tapwheel/internal/explain"
	"github.com/tapwheel/tapwheel/internal/protocol"
	"github.com/tapwheel/tapwheel/schedule"
)

const groupOverrideHelp = "it goes to the group's present members"

// offPatience is how long an off waits for its devices to confirm.
const offPatience = 2 * time.Second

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
		Long: "Switch " + state + ` for a while. This ends by itself: unless you say when, at the schedule's
next change or after 2 hours, whichever is first. If it starts now, it replaces the
override in force. If it starts later, it is a booking, and ends nothing until then.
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
		return o.send(cmd, api.VerbOverride, request.encode(), func(outcome api.Outcome) {
			headline := fmt.Sprintf("%s: %s from %s until %s", &what, state, formatInstant(outcome.From), formatInstant(outcome.Until))
			booked := outcome.From.After(time.Now())
			if outcome.Until.IsZero() {
				headline = "nothing was switched"
			} else if booked {
				headline += "; booked, so nothing changes until then"
			}
			describeOverride(headline, "kept off by a lock, a fault, the button or its own off", outcome)
			if state == "off" && !booked {
				warnOfHeating(cmd, clientOf(cfg), what)
			}
		})
	}
	return o.withChange(what.takenBy(cmd, groupOverrideHelp))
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

func describeOverride(headline, whySkipped string, outcome api.Outcome) {
	fmt.Fprintln(stdout, headline)
	for _, r := range outcome.Replaced {
		fmt.Fprintln(stdout, "replaced:", describeReplaced(r))
	}
	if skipped := outcome.Skipped; skipped != nil && *skipped > 0 {
		fmt.Fprintf(stdout, "skipped %s: %s\n", count(*skipped, "member"), whySkipped)
	}
	describeDevice(outcome)
}

func describeReplaced(r api.Replaced) string {
	text := fmt.Sprintf("%s from %s until %s%s", r.State, formatInstant(r.Since), formatInstant(r.Until), explain.MadeBy(r.Opinion))
	if r.Reason == devices.ReasonButton {
		text = fmt.Sprintf("%s, pressed at the button at %s", r.State, formatInstant(r.Since))
	}
	if r.Devices > 1 {
		text += ", on " + count(r.Devices, "device")
	}
	return text
}

// warnOfHeating names the devices that have not confirmed off within offPatience.
func warnOfHeating(cmd *cobra.Command, client control.Client, what target) {
	for deadline := time.Now().Add(offPatience); ; time.Sleep(200 * time.Millisecond) {
		switch members, err := notOff(cmd.Context(), client, what); {
		case err != nil:
			cmd.PrintErrln("warning: the off is stored, but not known to be confirmed:", err)
			return
		case len(members) == 0:
			return
		case time.Now().After(deadline):
			cmd.PrintErrln("warning: not yet confirmed off, so may still be heating:", listDevices(members))
			return
		}
	}
}

func notOff(ctx context.Context, client control.Client, what target) ([]devices.ID, error) {
	if what.isGroup {
		return client.NotOff(ctx, what.name)
	}
	why, err := client.Why(ctx, what.name)
	if why.Status.Wanted == devices.Off && why.Status.Confirmed {
		return nil, err
	}
	return []devices.ID{devices.ID(what.name)}, err
}

func autoCommand(o *options) *cobra.Command {
	var what target
	return o.withChange(what.takenBy(&cobra.Command{
		Use:   "auto {DEVICE | --group GROUP}",
		Short: "End an override, and return to the schedule",
		Long:  "End all of a device's overrides and bookings, and what was chosen at its button.\nFor a group, end only the overrides and bookings that were made for that group.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			request := what.payload()
			request["state"] = "auto"
			return o.send(cmd, api.VerbOverride, request.encode(), func(outcome api.Outcome) {
				headline := what.String() + ": no override"
				if what.isGroup {
					headline = what.String() + ": the group's overrides are ended"
				}
				describeOverride(headline, "still under another override, or the button", outcome)
			})
		},
	}, groupOverrideHelp))
}
