package schedule

import (
	"regexp"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/words"
)

var (
	// dayWord finds the words of a list of days; what it passes over are separators.
	// Chinese has no spaces, so its words are spelled out.
	dayWord = regexp.MustCompile(`every ?day|[a-z]+|\d+|每天|每日|工作日|每?周末|每?(?:周|週|星期|礼拜|禮拜)[一二三四五六日天1-7]|[\p{Pd}~−]+|[^ ,;、/&+.。]`)
	// rangeWord matches a word that joins the two ends of a range.
	rangeWord = regexp.MustCompile(`^(?:[\p{Pd}~−]+|to|through|thru|到|至)$`)

	dayNames  = spellDays()
	dayGroups = map[string]Days{
		"daily": Daily, "everyday": Daily, "every day": Daily, "每天": Daily, "每日": Daily,
		"weekday": Weekdays, "weekdays": Weekdays,
		"weekend": Weekend, "weekends": Weekend, "周末": Weekend, "每周末": Weekend,
	}
)

func spellDays() map[string]time.Weekday {
	names := map[string]time.Weekday{
		"tues": time.Tuesday, "weds": time.Wednesday, "thur": time.Thursday, "thurs": time.Thursday,
	}
	for i, numerals := range []string{"日天7", "一1", "二2", "三3", "四4", "五5", "六6"} {
		day := time.Weekday(i)
		full := strings.ToLower(day.String())
		for _, name := range []string{full[:2], full[:3], full, full + "s"} {
			names[name] = day
		}
		for _, week := range []string{"周", "週", "星期", "礼拜", "禮拜"} {
			for _, numeral := range numerals {
				names[week+string(numeral)] = day
				names["每"+week+string(numeral)] = day
			}
		}
	}
	return names
}

// ParseDays reads a seven-digit mask, "daily", "none", or a list of English or
// Chinese names and ranges, such as "fri-mon", "Sat, Sunday" or "周一至周五".
// It refuses day numbers, because systems disagree on which day is 1.
func ParseDays(text string) (Days, error) {
	if days, ok := canonicalDays[text]; ok {
		return days, nil
	}
	return parseText(text, readDays)
}

// canonicalDays spares what [Days.String] wrote the patterns, which would dominate a start.
var canonicalDays = func() map[string]Days {
	spellings := map[string]Days{}
	for days := Days(1); days <= Daily; days++ {
		spellings[days.String()] = days
	}
	return spellings
}()

// ParseMask reads seven digits, each 0 or 1, Sunday first.
func ParseMask(text string) (Days, error) { return parseText(text, readMask) }

// ParseWeekday reads the English or Chinese name of one day.
func ParseWeekday(text string) (time.Weekday, error) {
	return parseText(text, func(name string) (time.Weekday, error) {
		day, ok := dayNames[strings.TrimSuffix(name, ".")]
		if !ok {
			return 0, words.Say("days.one")
		}
		return day, nil
	})
}

func onlyOf(text, characters string) bool {
	return text != "" && strings.Trim(text, characters) == ""
}

func readMask(text string) (Days, error) {
	switch {
	case !onlyOf(text, "01"):
		return 0, words.Say("days.mask")
	case len(text) < 7:
		return 0, words.Say("days.mask_short")
	case len(text) > 7:
		return 0, words.Say("days.mask_long")
	}
	var days Days
	for day, digit := range text {
		if digit == '1' {
			days |= 1 << day
		}
	}
	return days, nil
}

func readDays(text string) (Days, error) {
	switch {
	case text == "none":
		return 0, nil
	case text == "0" || text == "1":
		return 0, words.Say("days.digit")
	case onlyOf(text, "01"):
		return readMask(text)
	}
	list := dayList{words: dayWord.FindAllString(text, -1)}
	var days Days
	for len(list.words) > 0 {
		item, err := list.item()
		if err != nil {
			return 0, err
		}
		days |= item
	}
	if days == 0 {
		return 0, words.Say("days.none")
	}
	return days, nil
}

// dayList consumes the words of a list of days.
type dayList struct {
	words []string
	named bool // a day has been named, so 周 may be left out, as in 周一至五
}

// item reads one group, day or range.
func (l *dayList) item() (Days, error) {
	word := l.words[0]
	if group, ok := dayGroups[word]; ok || word == "and" || word == "和" {
		l.words = l.words[1:]
		return group, nil
	}
	first, err := l.day()
	if err != nil || !l.takeRangeWord() {
		return 1 << first, err
	}
	last, err := l.day()
	switch {
	case err != nil:
		return 0, err
	case first == last:
		return 0, words.Say("days.range_same")
	case l.takeRangeWord():
		return 0, words.Say("days.range_ends")
	}
	days := Days(1) << last
	for day := first; day != last; day = (day + 1) % 7 {
		days |= 1 << day
	}
	return days, nil
}

func (l *dayList) takeRangeWord() bool {
	if len(l.words) == 0 || !rangeWord.MatchString(l.words[0]) {
		return false
	}
	l.words = l.words[1:]
	return true
}

func (l *dayList) day() (time.Weekday, error) {
	if len(l.words) == 0 {
		return 0, words.Say("days.range_open")
	}
	word := l.words[0]
	l.words = l.words[1:]
	if onlyOf(word, "0123456789") {
		return 0, words.Say("days.numbers")
	}
	if word == "工作日" || word == "workday" || word == "workdays" {
		return 0, words.Say("days.working")
	}
	day, ok := dayNames[word]
	if !ok && l.named {
		day, ok = dayNames["周"+word]
	}
	if !ok {
		return 0, words.Say("days.unknown", word)
	}
	l.named = true
	return day, nil
}
