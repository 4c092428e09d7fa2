package calendarfile

import (
	"maps"
	"slices"

	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// Doubt is why a title is not taken without a person's choice.
type Doubt string

// The doubts.
const (
	DoubtOpen  Doubt = "open"  // it reads as a day on which the site is open
	DoubtMixed Doubt = "mixed" // it lasts for days, and reads as both a holiday and a workday
	DoubtLong  Doubt = "long"  // it is in a long run that reads as no holiday
	DoubtMany  Doubt = "many"  // too many weekdays of a year read as no holiday
	DoubtMost  Doubt = "most"  // most weekdays of a year would be off
)

// Phrase gives the reason.
func (d Doubt) Phrase() words.Phrase { return words.Say("calendarfile.doubt." + words.Kind(d)) }

// The most weekdays that go off without a choice.
const (
	yearWeekdays   = 261
	maxAssumedRun  = 10                // in a row, that read as no holiday
	maxAssumedYear = yearWeekdays / 10 // in a year, likewise; few countries have more public holidays
	maxOffYear     = yearWeekdays / 2  // in a year, whatever they are called
)

// weekday numbers Mondays to Fridays in a row, so that a run of them reaches over weekends.
type weekday int

func weekdaysOf(it item) (days []weekday) {
	const aMonday = -700_003 // before any date of a file
	for date := it.From; date <= it.To; date++ {
		if since := weekday(date - aMonday); since%7 < 5 {
			days = append(days, since/7*5+since%7)
		}
	}
	return days
}

// weekdaysOff holds the weekdays that each title turns off.
type weekdaysOff map[*Title][]weekday

// findDoubts sets the Doubt of the titles that are taken, and names those that have one.
func findDoubts(titles []Title) words.Phrase {
	off, assumed, holidays := weekdaysOff{}, weekdaysOff{}, map[weekday]bool{}
	for i := range titles {
		t := &titles[i]
		for _, it := range t.items {
			switch {
			case !t.Taken || it.stated:
			case it.doubt != "":
				t.Doubt = it.doubt
			case it.assumed:
				assumed[t] = append(assumed[t], weekdaysOf(it)...)
			case it.As == schedule.AsOff:
				for _, day := range weekdaysOf(it) {
					off[t], holidays[day] = append(off[t], day), true
				}
			}
		}
	}
	// Each title is judged alone first, so that a holiday next to a term is not doubted with it.
	for t, days := range assumed {
		assumed[t] = slices.DeleteFunc(days, func(day weekday) bool { return holidays[day] })
		off[t] = append(off[t], assumed[t]...)
		weekdaysOff{t: assumed[t]}.doubt(DoubtLong, maxAssumedRun, maxAssumedRun+1)
	}
	assumed.doubt(DoubtLong, maxAssumedRun, maxAssumedRun+1)
	assumed.doubt(DoubtMany, maxAssumedYear, yearWeekdays)
	off.doubt(DoubtMost, maxOffYear, yearWeekdays)

	doubted := map[Doubt][]string{}
	for _, t := range titles {
		doubted[t.Doubt] = append(doubted[t.Doubt], t.Title)
	}
	var reasons []words.Phrase
	for _, doubt := range []Doubt{DoubtOpen, DoubtMixed, DoubtLong, DoubtMany, DoubtMost} {
		if doubted[doubt] != nil {
			reasons = append(reasons, words.Say("calendarfile.doubted", sample(doubted[doubt], maxNamed), doubt))
		}
	}
	if reasons == nil {
		return words.Phrase{}
	}
	return words.Say("calendarfile.ambiguous", words.Join("list.semicolon", reasons))
}

// doubt marks the titles that share in more than limit weekdays off among any span
// of them in a row. Titles already in doubt do not count.
func (off weekdaysOff) doubt(doubt Doubt, limit int, span weekday) {
	crowded := map[weekday]bool{}
	for t, days := range off {
		for _, day := range days {
			if t.Doubt == "" {
				crowded[day] = false
			}
		}
	}
	days, marked := slices.Sorted(maps.Keys(crowded)), 0
	for last := limit; last < len(days); last++ {
		if first := last - limit; days[last]-days[first] < span {
			for marked = max(marked, first); marked <= last; marked++ {
				crowded[days[marked]] = true
			}
		}
	}
	for t, days := range off {
		if t.Doubt == "" && slices.ContainsFunc(days, func(day weekday) bool { return crowded[day] }) {
			t.Doubt = doubt
		}
	}
}
