package calendarfile

import (
	"cmp"
	"slices"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"

	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// event is one VEVENT.
type event struct {
	*ics.VEvent
	number    int // in the file, from 1
	summary   string
	meaning   meaning
	cancelled bool
	// series is the first event of its UID; nil for one without a UID, or that replaces one repeat.
	series *event
	// replaced, in that first event, has the RECURRENCE-ID of each repeat that has an event of its own.
	replaced []*ics.IANAProperty
}

func (e *event) value(name ics.ComponentProperty) string { return valueOf(&e.ComponentBase, name) }

func valueOf(component *ics.ComponentBase, name ics.ComponentProperty) string {
	if p := component.GetProperty(name); p != nil {
		return p.Value
	}
	return ""
}

// eventsOf lists a calendar's events, and ties each changed repeat to its series.
func eventsOf(calendar *ics.Calendar) (events []*event) {
	withdrawn := slices.ContainsFunc(calendar.CalendarProperties, func(p ics.CalendarProperty) bool {
		return p.IANAToken == "METHOD" && p.Value == "CANCEL"
	})
	masters := map[string]*event{}
	for i, source := range calendar.Events() {
		e := &event{VEvent: source, number: i + 1}
		e.summary = e.value(ics.ComponentPropertySummary)
		e.cancelled = withdrawn || e.value(ics.ComponentPropertyStatus) == "CANCELLED"
		if uid := e.value(ics.ComponentPropertyUniqueId); uid != "" && !e.HasProperty(ics.ComponentPropertyRecurrenceId) {
			e.series = cmp.Or(masters[uid], e) // some feeds give many events one UID
			masters[uid] = e.series
		}
		events = append(events, e)
	}
	for _, e := range events {
		id, master := e.GetProperty(ics.ComponentPropertyRecurrenceId), masters[e.value(ics.ComponentPropertyUniqueId)]
		if id == nil || master == nil {
			continue
		}
		master.replaced = append(master.replaced, id)
		e.cancelled = e.cancelled || master.cancelled
		if e.summary == "" {
			e.summary = labelOf(master.summary)
		}
	}
	return events
}

// occurrence is one time that an event happens.
type occurrence struct {
	start  moment
	length length
}

// itemsOf gives the dates that the event touches, each time that it happens.
func (r *reader) itemsOf(e *event) (items []item, err error) {
	first, err := r.firstOccurrence(e)
	if err != nil {
		return nil, err
	}
	repeats, err := r.repeats(e, first)
	if err != nil {
		return nil, err
	}
	extra, err := r.extraOccurrences(e, first)
	if err != nil {
		return nil, err
	}
	excluded, err := r.exclusions(e, first.start)
	if err != nil {
		return nil, err
	}
	label := labelOf(e.summary)
	for _, o := range slices.Concat(repeats, extra) {
		if excluded.dates[o.start.writtenDate()] || excluded.instants[o.start.instant().Unix()] {
			continue
		}
		from, to := o.dates(r.Zone)
		if from < earliestDate || to > latestDate {
			return nil, words.Say("calendarfile.years")
		}
		days := int(to-from) + 1
		if err := r.spend(days * dateCost); err != nil {
			return nil, err
		}
		items = append(items, e.meaning.on(from, to, label))
	}
	return items, nil
}

// dates gives the first and last date that the occurrence touches. Its end is
// exclusive, but one of no length still touches a date.
func (o occurrence) dates(site *time.Location) (from, to schedule.Date) {
	if o.start.allDay {
		from = o.start.writtenDate()
		return from, max(from, o.start.add(o.length.days, o.length.exact-time.Second).writtenDate())
	}
	end := o.start.add(o.length.days, 0).instant().Add(o.length.exact)
	from = schedule.DateOf(o.start.instant(), site)
	return from, max(from, schedule.DateOf(end.Add(-time.Second), site))
}

func (r *reader) firstOccurrence(e *event) (o occurrence, err error) {
	start, end := e.GetProperty(ics.ComponentPropertyDtStart), e.GetProperty(ics.ComponentPropertyDtEnd)
	if start == nil {
		return o, words.Say("calendarfile.no_start")
	}
	// Whole dates need no zone, so an unknown one does them no harm.
	if written, wrong := parseMoment(start.Value, nil); wrong == nil && r.meansWholeDates(e, written) {
		o.start = r.asDate(written)
	} else if o.start, err = r.moment(start, start.Value); err != nil {
		return o, err
	}
	if end != nil {
		o.length, err = r.lengthUntil(o.start, end, end.Value)
	} else if duration := e.value(ics.ComponentPropertyDuration); duration != "" {
		o.length, err = parseDuration(duration)
	}
	return o, err
}

func (r *reader) lengthUntil(start moment, p *ics.IANAProperty, text string) (length, error) {
	var l length
	if end, wrong := parseMoment(text, nil); wrong == nil && start.allDay {
		l.days = int(r.asDate(end).writtenDate() - start.writtenDate())
		if end.wall.Minute() == 59 || end.zone != time.UTC && !isMidnight(end.wall) {
			l.days++ // it reaches into that date
		}
	} else {
		end, err := r.moment(p, text)
		if err != nil {
			return l, err
		}
		l.exact = end.instant().Sub(start.instant())
	}
	switch {
	case l.days < 0 || l.exact < 0:
		return l, words.Say("calendarfile.backwards", p.IANAToken, text)
	case l.days > maxEventDays || l.exact > maxEventDays*day:
		return l, words.Say("calendarfile.century", p.IANAToken, text)
	}
	return l, nil
}

// extraOccurrences reads RDATE: dates, times, and periods with a length of their own.
func (r *reader) extraOccurrences(e *event, first occurrence) (extra []occurrence, err error) {
	for _, p := range e.GetProperties(ics.ComponentPropertyRdate) {
		for text := range strings.FieldsFuncSeq(p.Value, isListSeparator) {
			o := first
			start, end, isPeriod := strings.Cut(text, "/")
			if o.start, err = r.moment(p, start); err != nil {
				return nil, err
			}
			switch {
			case isPeriod && strings.Contains(end, "P"):
				o.length, err = parseDuration(end)
			case isPeriod:
				o.length, err = r.lengthUntil(o.start, p, end)
			case first.start.allDay:
				o.start = r.asDate(o.start)
			case o.start.allDay:
				o.start = first.start.add(int(o.start.writtenDate()-first.start.writtenDate()), 0)
			}
			if err != nil {
				return nil, err
			}
			extra = append(extra, o)
		}
	}
	return extra, nil
}

// exclusions are the starts at which an event does not happen.
type exclusions struct {
	dates    map[schedule.Date]bool
	instants map[int64]bool
}

func (r *reader) exclusions(e *event, start moment) (exclusions, error) {
	x := exclusions{map[schedule.Date]bool{}, map[int64]bool{}}
	properties := e.GetProperties(ics.ComponentPropertyExdate)
	if e.series != nil {
		properties = append(properties, e.series.replaced...)
	}
	if err := r.spend(len(properties) * dateCost); err != nil {
		return x, err
	}
	for _, p := range properties {
		if len(p.ICalParameters["RANGE"]) > 0 {
			return x, words.Say("calendarfile.range")
		}
		for text := range strings.FieldsFuncSeq(p.Value, isListSeparator) {
			m, err := r.moment(p, text)
			if err = cmp.Or(err, r.spend(dateCost)); err != nil {
				return x, err
			}
			if m.floating {
				m.zone = start.zone
			}
			if m.allDay || start.allDay {
				x.dates[r.asDate(m).writtenDate()] = true
			} else {
				x.instants[m.instant().Unix()] = true
			}
		}
	}
	return x, nil
}

func isListSeparator(r rune) bool { return r == ',' || r == ' ' }
