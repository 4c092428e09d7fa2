package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tapwheel/tapwheel/internal/bars"
	"github.com/tapwheel/tapwheel/schedule"
)

// The bars are ASCII, because a Chinese terminal may draw block characters twice as wide.
const (
	hourRuler = "0  3  6  9  12 15 18 21 24"
	hourOn    = '#'
	hourPart  = '+'
	hourOff   = '.'

	secondsPerHour bars.Seconds = 3600

	// maxAlignedTimes keeps one day of many windows from pushing every label to the right.
	maxAlignedTimes = len("07:00-12:00, 14:00-18:00")
)

// printBars draws a line for each day: its hours, its on-times, and what overrides and calendars say of it.
func printBars(timetable schedule.Timetable, shown plan, first schedule.Date, days int) {
	onTimes, width := make([][]bars.Span, days), 0
	for i := range onTimes {
		onTimes[i] = bars.DateIn(first+schedule.Date(i), timetable.Zone).On(timetable)
		width = max(width, min(len(describeOnTimes(onTimes[i])), maxAlignedTimes))
	}
	line := func(day, bar, times, label string) {
		padded := fmt.Sprintf("%-14s  %-*s %-*s  %s", day, len(hourRuler), bar, width, times, label)
		fmt.Fprintln(stdout, strings.TrimRight(padded, " "))
	}
	line("DAY", hourRuler, fmt.Sprintf("ON (%s)", timetable.Zone), "")
	for i, times := range onTimes {
		date := first + schedule.Date(i)
		labels := describeOverrides(shown.overrides, date, timetable.Zone)
		if exception := describeException(&shown.following, date); exception != "" {
			labels = append(labels, exception)
		}
		if _, named := timetable.Starting(date); named {
			labels = append(labels, "hours of its own")
		}
		line(formatDay(date), drawBar(times), describeOnTimes(times), strings.Join(labels, "; "))
	}
}

func drawBar(times []bars.Span) string {
	var bar []rune
	for hour := bars.Seconds(0); hour < 24*secondsPerHour; hour += secondsPerHour {
		var covered bars.Seconds
		for _, t := range times {
			covered += max(0, min(t.To, hour+secondsPerHour)-max(t.From, hour))
		}
		switch covered {
		case 0:
			bar = append(bar, hourOff)
		case secondsPerHour:
			bar = append(bar, hourOn)
		default:
			bar = append(bar, hourPart)
		}
	}
	return string(bar)
}

func describeOnTimes(times []bars.Span) string {
	var words []string
	for _, t := range times {
		words = append(words, t.From.String()+"-"+t.To.String())
	}
	return cmp.Or(strings.Join(words, ", "), "off")
}

func describeException(following *schedule.Following, date schedule.Date) string {
	entry, calendar, excepted := following.On(date)
	if !excepted {
		return ""
	}
	kind := "as " + string(entry.As)
	switch entry.As {
	case schedule.AsOff:
		kind = "holiday"
	case schedule.AsWorkday:
		kind = "workday"
	}
	return kind + ": " + cmp.Or(entry.Label, string(calendar))
}
