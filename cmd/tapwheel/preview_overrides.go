package main

import (
	"fmt"
	"io"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/bars"
	"github.com/tapwheel/tapwheel/schedule"
)

// override is one that is in force, or booked. The bars and changes of a preview leave it out.
type override struct {
	api.Opinion
	kind string
}

func overridesOf(why api.Explanation) (all []override) {
	for _, rule := range why.Rules {
		if rule.Reason == devices.ReasonOverride {
			all = append(all, override{rule, "overridden"})
		}
	}
	for _, booking := range why.Bookings {
		all = append(all, override{booking, "booked"})
	}
	return all
}

// describeOverrides gives the part of each that falls on a date, as in "booked off 12:00-24:00".
func describeOverrides(overrides []override, date schedule.Date, zone *time.Location) (labels []string) {
	for _, o := range overrides {
		if part, ok := bars.DateIn(date, zone).Clip(o.Since, o.Until); ok {
			labels = append(labels, fmt.Sprintf("%s %s %s-%s", o.kind, o.State, part.From, part.To))
		}
	}
	return labels
}

// writeOverrides lists them all, whether or not they fall on the days shown.
func writeOverrides(w io.Writer, overrides []override) {
	for _, o := range overrides {
		fmt.Fprintf(w, "%s %s from %s until %s, whatever the schedule says\n", o.kind, o.State, formatInstant(o.Since), formatInstant(o.Until))
	}
}
