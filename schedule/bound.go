package schedule

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/words"
)

// Bound is one end of a range of dates, as the decimal digits YYYYMMDD. With no year it is
// that day of every year; 29 February then lies between the 28th and 1 March in any year.
// Zero is no bound.
type Bound int32

const oneYear Bound = 1_00_00

func boundOf(date Date) Bound {
	year, month, day := time.Unix(int64(date.wall(0)), 0).UTC().Date()
	return Bound(year)*oneYear + Bound(month)*100 + Bound(day)
}

// Yearly reports whether it is a day of every year.
func (b Bound) Yearly() bool { return 0 < b && b < oneYear }

// date needs a year. The day after a month's last is the first of the next.
func (b Bound) date() Date {
	first := time.Date(int(b/oneYear), time.Month(b/100%100), 1, 0, 0, 0, 0, time.UTC)
	return min(DateOf(first.AddDate(0, 0, int(b%100)-1), time.UTC), DateOf(first.AddDate(0, 1, 0), time.UTC))
}

// String gives the form "2027-10-01" or "10-01", and "" for no bound.
func (b Bound) String() string {
	switch {
	case b == 0:
		return ""
	case b.Yearly():
		return fmt.Sprintf("%02d-%02d", b/100, b%100)
	}
	return b.date().String()
}

// MarshalText writes what [Bound.String] gives.
func (b Bound) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// UnmarshalText reads what [ParseBound] reads.
func (b *Bound) UnmarshalText(text []byte) error { return unmarshalText(b, text, ParseBound) }

// ParseBound reads a date, or a day of every year, as people type it and spreadsheets show it:
// "2027-10-01", "2027年10月1日", "1 Oct 2027"; "10-01", "10月1日", "1-Oct". It refuses
// one such as "6/7/2027" or "6/7", in which either number may be the month.
func ParseBound(text string) (Bound, error) { return parseText(text, readBound) }

// ParseWindowDate reads what [ParseBound] reads, but needs the year.
func ParseWindowDate(text string) (Date, error) {
	return parseText(text, func(text string) (Date, error) {
		b, err := readBound(text)
		switch {
		case err != nil:
			return 0, err
		case b.Yearly():
			return 0, words.Say("date.no_year")
		}
		return b.date(), nil
	})
}

var (
	// dateExtras are a weekday, midnight, and the endings of "1st".
	dateExtras = regexp.MustCompile(`^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[,. ]+|^每年 ?|[ ,(]*(?:周|星期)[一二三四五六日天]\)?$|[ t](?:0?0:00(?::00(?:\.0+)?)?z?|12:00(?::00)? am)$`)
	dash       = regexp.MustCompile(`[\p{Pd}−]`)

	// dateForms name their groups y, m and d; or a and b, where the order is not known.
	dateForms = []*regexp.Regexp{
		regexp.MustCompile(`^(?P<y>\d{4}) ?[-/.年] ?(?P<m>\d\d?) ?[-/.月] ?(?P<d>\d\d?) ?[日号]?$`),
		regexp.MustCompile(`^(?P<y>20\d\d)(?P<m>\d\d)(?P<d>\d\d)$`),
		regexp.MustCompile(`^(?P<m>\d\d?) ?[-月] ?(?P<d>\d\d?) ?[日号]?$`),
		regexp.MustCompile(`^(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[ -]?(?P<m>[a-z]{3,9})\.?(?:,?[ -](?P<y>\d\d|\d{4}))?$`),
		regexp.MustCompile(`^(?P<m>[a-z]{3,9})\.?[ -](?P<d>\d\d?)(?:st|nd|rd|th)?(?:,? (?P<y>\d{4}))?$`),
		regexp.MustCompile(`^(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<y>\d{4})$`),
		regexp.MustCompile(`^(?P<a>\d\d?)/(?P<b>\d\d?)$`),
	}
)

func readBound(text string) (Bound, error) {
	text = dateExtras.ReplaceAllString(dash.ReplaceAllString(text, "-"), "")
	for _, form := range dateForms {
		match := form.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		part := map[string]string{}
		for i, name := range form.SubexpNames() {
			part[name] = match[i]
		}
		month, day := monthNumber(part["m"]), number(part["d"])
		if a, b := number(part["a"]), number(part["b"]); part["a"] != "" {
			if month, day = min(a, b), max(a, b); month != day && day <= 12 {
				return 0, words.Say("date.order")
			}
		}
		if len(part["y"]) == 2 {
			part["y"] = "20" + part["y"]
		}
		return checkBound(part["y"], month, day)
	}
	if len(text) == len("46661") && onlyOf(text, "0123456789") {
		return 0, words.Say("date.serial")
	}
	return 0, words.Say("date.bound_form")
}

func monthNumber(text string) int {
	for month := time.January; month <= time.December && len(text) >= 3; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), text) {
			return int(month)
		}
	}
	return number(text)
}

func checkBound(year string, month, day int) (Bound, error) {
	// With no year it is tried in the year 0, which is a leap year.
	t := time.Date(number(year), time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if int(t.Month()) != month || t.Day() != day || year != "" && t.Year() < 1970 {
		return 0, words.Say("date.impossible")
	}
	return Bound(t.Year())*oneYear + Bound(month*100+day), nil
}
