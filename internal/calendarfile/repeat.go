package calendarfile

import (
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"
	"github.com/teambition/rrule-go"

	"github.com/tapwheel/tapwheel/words"
)

// These bound the search for a rule's next repeat, which cannot be interrupted.
const (
	maxRuleLength = 400
	maxInterval   = 1000
	maxPositions  = 12
)

// horizon gives the readings between which repeats are kept: from the start of
// last year, for a rule without an end, to the end of the last year.
func (r *reader) horizon() (first, last time.Time) {
	year := r.Today.At(0, time.UTC).Year()
	return time.Date(year-1, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(year+HorizonYears, 12, 31, 23, 59, 59, 0, time.UTC)
}

// repeats gives the occurrences that DTSTART and RRULE make.
func (r *reader) repeats(e *event, first occurrence) ([]occurrence, error) {
	if e.HasProperty(ics.ComponentPropertyExrule) {
		return nil, words.Say("calendarfile.exrule")
	}
	var all []occurrence
	var anyCut bool
	earliest, latest := r.horizon()
	for _, p := range e.GetProperties(ics.ComponentPropertyRrule) {
		// A changed repeat may carry a copy of its series' rule.
		if p.Value == "" || e.HasProperty(ics.ComponentPropertyRecurrenceId) {
			continue
		}
		repeats, cut, err := r.expand(p.Value, first, earliest, latest)
		if err != nil {
			return nil, words.Say("calendarfile.rule", oneLine(p.Value, 60), err)
		}
		all, anyCut = append(all, repeats...), anyCut || cut
	}
	if anyCut {
		r.cut = append(r.cut, e.summary)
	} else if all == nil {
		all = append(all, first)
	}
	return all, nil
}

// expand follows one rule, and says whether a horizon cut it short.
func (r *reader) expand(text string, first occurrence, earliest, latest time.Time) (all []occurrence, cut bool, err error) {
	defer func() {
		// The library indexes past its tables for a weekday such as the 53rd Monday of a month.
		if recover() != nil {
			err = words.Say("calendarfile.no_such_day")
		}
	}()
	rule, err := r.parseRule(text, first.start)
	if err != nil {
		return nil, false, err
	}
	endless := rule.count == 0 && rule.until.IsZero()
	for o, n := first, 1; ; n++ {
		if _, to := o.dates(r.Zone); endless && to.At(0, time.UTC).Before(earliest) {
			cut = true
		} else {
			all = append(all, o)
		}
		if n == rule.count {
			return all, cut, nil
		}
		next, ok := rule.next()
		if ok && next.Equal(first.start.wall) {
			next, ok = rule.next()
		}
		if !ok {
			return nil, false, words.Say("calendarfile.never")
		}
		if err := r.spend(dateCost + int((next.Unix()-o.start.wall.Unix())/86400)*rule.dayCost); err != nil {
			return nil, false, err
		}
		o.start.wall = next
		if !rule.until.IsZero() && o.start.instant().After(rule.until) {
			return all, cut, nil
		}
		if next.After(latest) {
			return all, true, nil
		}
	}
}

// rule is an RRULE. Its end is kept from the library, so that running out of
// repeats can only mean that the rule has none.
type rule struct {
	next    rrule.Next // readings of the event's clock
	count   int        // DTSTART included; 0 for no limit
	until   time.Time  // zero for no limit
	dayCost int
}

func (r *reader) parseRule(text string, start moment) (parsed rule, err error) {
	if len(text) > maxRuleLength {
		return parsed, words.Say("calendarfile.long_rule", maxRuleLength)
	}
	text = strings.TrimRight(text, ";")
	option, err := rrule.StrToROption(text)
	switch {
	case err != nil:
		return parsed, words.Verbatim(oneLine(err.Error(), 200))
	case option.Freq > rrule.DAILY, len(option.Byhour) > 1, len(option.Byminute) > 1, len(option.Bysecond) > 1:
		return parsed, words.Say("calendarfile.within_day")
	case option.Interval > maxInterval, len(option.Bysetpos) > maxPositions, len(option.Byeaster) > 0, option.Count < 0:
		return parsed, words.Say("calendarfile.rule_limits", maxInterval, maxPositions)
	}
	for part := range strings.SplitSeq(text, ";") {
		if until, found := strings.CutPrefix(part, "UNTIL="); found {
			end, err := parseMoment(until, start.zone)
			if err != nil {
				return parsed, err
			}
			if end.allDay || start.allDay {
				end = r.asDate(end).add(1, -time.Second)
				end.zone = start.zone
			}
			parsed.until = end.instant()
		}
	}
	if start.allDay {
		option.Byhour, option.Byminute, option.Bysecond = nil, nil, nil
	}
	parsed.count, parsed.dayCost = option.Count, 1+len(option.Bysetpos)
	option.Dtstart, option.Count, option.Until = start.wall, 0, latestDate.At(0, time.UTC)
	if start.writtenDate() < earliestDate {
		return parsed, words.Say("calendarfile.ancient")
	}
	repeating, err := rrule.NewRRule(*option)
	if err != nil {
		return parsed, err
	}
	parsed.next = repeating.Iterator()
	return parsed, nil
}
