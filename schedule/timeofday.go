package schedule

import (
	"regexp"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/words"
)

// TimeOfDay is a reading of the wall clock, in seconds from 00:00.
type TimeOfDay int32

// EndOfDay is 24:00, at which a window may end but not start.
const EndOfDay TimeOfDay = secondsPerDay

const secondsPerDay = 24 * 60 * 60

// TimeOfDayOf gives what the clock of t's own zone shows.
func TimeOfDayOf(t time.Time) TimeOfDay {
	hour, minute, second := t.Clock()
	return TimeOfDay(hour*3600 + minute*60 + second)
}

// String gives "07:30", or "07:30:15" if there are seconds.
func (t TimeOfDay) String() string {
	h, m, s := byte(t/3600), byte(t/60%60), byte(t%60)
	text := []byte{'0' + h/10, '0' + h%10, ':', '0' + m/10, '0' + m%10, ':', '0' + s/10, '0' + s%10}
	if s == 0 {
		text = text[:len("07:30")]
	}
	return string(text)
}

// MarshalText writes what [TimeOfDay.String] gives.
func (t TimeOfDay) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads what [ParseTime] reads.
func (t *TimeOfDay) UnmarshalText(text []byte) error { return unmarshalText(t, text, ParseTime) }

// dayPart is what a word such as "pm" says about the hour next to it.
type dayPart struct {
	first, last int // the span it covers on the 24-hour clock
	twelve      int // the hour that 12 stands for
}

// unclear marks a 12 that is noon to some writers and midnight to others.
const unclear = -1

var dayParts = map[string]dayPart{
	"am": {0, 11, 0},
	"pm": {12, 23, 12},
	"凌晨": {0, 6, 0},
	"早上": {1, 11, unclear},
	"上午": {0, 11, unclear},
	"中午": {11, 14, 12},
	"下午": {12, 23, 12},
	"傍晚": {16, 20, unclear},
	"晚上": {17, 23, unclear},
}

// The three patterns for a reading all capture hours, minutes and seconds.
var (
	colonReading   = regexp.MustCompile(`^(\d\d?) ?: ?(\d\d)(?: ?: ?(\d\d))?$`)
	chineseReading = regexp.MustCompile(`^(\d\d?) ?[点點时時](?:整|钟| ?(\d\d?) ?分(?: ?(\d\d?) ?秒)?)?$`)
	// looseReading is a time only next to a part of the day: "7 pm", "7.30 pm".
	looseReading = regexp.MustCompile(`^(\d\d?)(?:\.(\d\d))?()$`)

	timeSynonyms = strings.NewReplacer(
		"a.m.", "am", "p.m.", "pm", "a.m", "am", "p.m", "pm", "早晨", "早上", "半", "30分", "∶", ":")
)

// ParseTime reads "7:30", "07:30:15", "24:00", "7:30 PM", "7 pm", "下午7:30" or
// "7点半", also in full-width characters. "12 AM" is 00:00. It refuses what could
// mean two times, such as "7", "7.30", "7:5" or "上午12:00".
func ParseTime(text string) (TimeOfDay, error) {
	if t, ok := readCanonicalTime(text); ok {
		return t, nil
	}
	return parseText(text, readTime)
}

// readCanonicalTime spares what [TimeOfDay.String] wrote the patterns, which would dominate a start.
func readCanonicalTime(text string) (t TimeOfDay, ok bool) {
	if len(text) == len("07:30") {
		text += ":00"
	}
	clock, err := time.Parse(time.TimeOnly, text)
	return TimeOfDayOf(clock), err == nil && len(text) == len(time.TimeOnly) && text[2] == ':'
}

func readTime(text string) (TimeOfDay, error) {
	switch text {
	case "":
		return 0, words.Say("time.none")
	case "noon":
		return EndOfDay / 2, nil
	case "midnight":
		return 0, words.Say("time.midnight")
	}
	reading, part := cutDayPart(timeSynonyms.Replace(text))
	fields := colonReading.FindStringSubmatch(reading)
	if fields == nil {
		fields = chineseReading.FindStringSubmatch(reading)
	}
	if fields == nil && part != "" {
		fields = looseReading.FindStringSubmatch(reading)
	}
	if fields == nil {
		if onlyOf(reading, "0123456789.") {
			return 0, words.Say("time.bare")
		}
		return 0, words.Say("time.form")
	}
	hour, minute, second := number(fields[1]), number(fields[2]), number(fields[3])
	if minute > 59 || second > 59 {
		return 0, words.Say("time.minutes")
	}
	if part != "" {
		var ok bool
		if hour, ok = dayParts[part].place(hour); !ok {
			return 0, words.Say("time.part", part)
		}
	}
	t := TimeOfDay(hour*3600 + minute*60 + second)
	if t > EndOfDay {
		return 0, words.Say("time.late")
	}
	return t, nil
}

// cutDayPart takes a key of dayParts off either end of text.
func cutDayPart(text string) (reading, part string) {
	for word := range dayParts {
		rest, found := strings.CutPrefix(text, word)
		if !found {
			rest, found = strings.CutSuffix(text, word)
		}
		if found {
			return strings.TrimSpace(rest), word
		}
	}
	return text, ""
}

// place puts an hour of either clock on the 24-hour one, if it fits this part of the day.
func (p dayPart) place(hour int) (int, bool) {
	switch {
	case hour == 12:
		return p.twelve, p.twelve != unclear
	case hour > 0 && hour < p.first:
		hour += 12
	}
	return hour, p.first <= hour && hour <= p.last
}
