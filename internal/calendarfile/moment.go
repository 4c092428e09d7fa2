package calendarfile

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"

	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

const (
	day          = 24 * time.Hour
	maxEventDays = 36_525
)

var (
	earliestDate = schedule.DateOf(time.Date(1000, 1, 1, 0, 0, 0, 0, time.UTC), time.UTC)
	latestDate   = schedule.DateOf(time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC), time.UTC)
)

// moment is a date or a time as a file writes it. Days are added to the
// reading, and only then placed in the zone, so clock changes move no date.
type moment struct {
	wall     time.Time // the clock's reading, held as UTC
	zone     *time.Location
	allDay   bool
	floating bool // it names no zone, so zone is the site's
}

func (m moment) writtenDate() schedule.Date { return schedule.DateOf(m.wall, time.UTC) }

func (m moment) instant() time.Time {
	return m.writtenDate().At(schedule.TimeOfDayOf(m.wall), m.zone)
}

func (m moment) add(days int, reading time.Duration) moment {
	m.wall = m.wall.AddDate(0, 0, days).Add(reading)
	return m
}

// moment reads one value of a property.
func (r *reader) moment(p *ics.IANAProperty, text string) (m moment, err error) {
	m, err = parseMoment(text, r.Zone)
	if names := p.ICalParameters["TZID"]; err == nil && m.floating && len(names) > 0 {
		m.floating = false
		m.zone, err = r.zone(strings.Join(names, ","))
	}
	if err != nil {
		return m, words.Say("list.colon", p.IANAToken, err)
	}
	return m, nil
}

func parseMoment(text string, local *time.Location) (moment, error) {
	if wall, err := time.Parse("20060102", text); err == nil {
		return moment{wall: wall, zone: local, allDay: true}, nil
	}
	reading, inUTC := strings.CutSuffix(text, "Z")
	wall, err := time.Parse("20060102T150405", reading)
	switch {
	case err != nil:
		return moment{}, words.Say("calendarfile.moment", oneLine(text, 32))
	case inUTC:
		return moment{wall: wall, zone: time.UTC}, nil
	}
	return moment{wall: wall, zone: local, floating: true}, nil
}

// length is calendar days, which a clock change stretches, and then exact time.
type length struct {
	days  int
	exact time.Duration
}

var durationForm = regexp.MustCompile(`^\+?P(?:(\d{1,4})W)?(?:(\d{1,5})D)?(?:T(?:(\d{1,6})H)?(?:(\d{1,7})M)?(?:(\d{1,9})S)?)?$`)

func parseDuration(text string) (length, error) {
	fields := durationForm.FindStringSubmatch(text)
	if fields == nil || !strings.ContainsAny(text, "WDHMS") {
		return length{}, words.Say("calendarfile.duration", oneLine(text, 32))
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(fields[i]) // an absent field is 0
		return n
	}
	exact := time.Duration(number(3))*time.Hour + time.Duration(number(4))*time.Minute + time.Duration(number(5))*time.Second
	return length{days: 7*number(1) + number(2), exact: exact}, nil
}
