package schedule_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// checkSpellings holds parse to two tables: canonical form → spellings, and
// words of the error → refused texts.
func checkSpellings[T fmt.Stringer](t *testing.T, parse func(string) (T, error), accepted, refused map[string][]string) {
	t.Helper()
	for want, texts := range accepted {
		for _, text := range append(texts, want) {
			if got, err := parse(text); err != nil || got.String() != want {
				t.Errorf("%q = %v, %v; want %s", text, got, err, want)
			}
		}
	}
	for want, texts := range refused {
		for _, text := range texts {
			if got, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q = %v, %v; want an error with %q", text, got, err, want)
			}
		}
	}
}

func TestParseDays(t *testing.T) {
	checkSpellings(t, schedule.ParseDays, map[string][]string{
		"mon-fri": {
			"0111110", "０１１１１１０", " 0111110\n", "MON - FRI", "Monday to Friday", "mon–fri", "mon—fri", "mon~fri",
			"Mon.-Fri.", "mon thru fri", "ｍｏｎ－ｆｒｉ", "\ufeffmon-fri\u200b", "weekdays", "mo,tu,we,th,fr",
			"周一至周五", "星期一到星期五", "周一～周五", "周一〜周五", "周一——周五", "每周一至五", "礼拜一 至 礼拜五", "周1-周5",
		},
		"sat-sun":         {"1000001", "Sat, Sunday", "sat & sun", "Saturdays and Sundays", "weekend", "周末", "周六、周日", "周六，周天", "周六和星期天", "周六日"},
		"mon,wed,fri":     {"mon wed fri", "fri;wed;mon;", "mon/wed/fri", "mon,mon,wed,fri", "周一；周三；周五", "周一周三周五", "周一、三、五"},
		"mon,fri-sun":     {"fri-mon"},
		"mon,wed,sat-sun": {"weekend,wed,mon"},
		"tue,thu":         {"Tues, Thurs"},
		"sun":             {"1000000", "週日"},
		"daily":           {"1111111", "Daily", "every day", "每天", "mon-sun", "sun-sat"},
		"none":            {"0000000", "None"},
	}, map[string][]string{
		"no days given":   {"", " ", ",", "and"},
		"ambiguous":       {"0", "1", "5", "1,2,3", "1-5", "12345", "1234567", "mon,2", "mon-mon"},
		"leading zeros":   {"111110", "10", "1"},
		"too long":        {"01111100"},
		"is not a day":    {"mno", "monfri", "-fri", "mon-daily", "none,mon", "周八", "五", "daily except sun", "周一至周五除周三"},
		"no last day":     {"mon-", "周一至"},
		"two ends":        {"mon-wed-fri"},
		"calendar":        {"工作日", "workdays"},
		"longer than 256": {strings.Repeat("mon,", 100)},
	})
}

func TestParseMask(t *testing.T) {
	checkSpellings(t, schedule.ParseMask, nil, map[string][]string{
		"Sunday first":  {"", "daily", "mon-fri", "0111112", "01111100"},
		"leading zeros": {"111110"},
	})
	for day := time.Sunday; day <= time.Saturday; day++ {
		mask := []byte("0000000")
		mask[day] = '1'
		if got, err := schedule.ParseMask(string(mask)); err != nil || got != 1<<day || !got.Has(day) {
			t.Errorf("%s = %v, %v; want %v", mask, got, err, day)
		}
	}
}

func TestParseWeekday(t *testing.T) {
	checkSpellings(t, schedule.ParseWeekday,
		map[string][]string{"Monday": {"mon", " MON. ", "星期一"}, "Sunday": {"sun", "周天"}},
		map[string][]string{"one day": {"", "1", "mon-fri", "daily", "mon,tue"}})
}

func TestParseTime(t *testing.T) {
	checkSpellings(t, schedule.ParseTime, map[string][]string{
		"07:30":    {"7:30", "7：30", "０７：３０", "7:30:00", " 7 : 30 ", "7:30 AM", "7.30am", "上午7:30", "早上7点半", "7时30分"},
		"07:30:15": {"7:30:15 a.m.", "7点30分15秒"},
		"19:30":    {"7:30 PM", "7:30pm", "7:30\u00a0PM", "7:30\u202fp.m.", "19:30 PM", "下午 7:30", "7:30 下午", "晚上7点半"},
		"19:00":    {"7 pm", "7PM", "下午7点", "19点整"},
		"00:00":    {"0:00", "12 AM", "12:00 am", "凌晨12点"},
		"00:30":    {"12:30 AM", "0:30 am"},
		"12:00":    {"12 PM", "noon", "中午12点", "下午12:00"},
		"13:00":    {"中午1点"},
		"24:00":    {"24:00:00"},
	}, map[string][]string{
		"no time given":    {"", "\u00a0"},
		"bare number":      {"7", "730", "0730", "7.30", "0.3125"},
		"ambiguous":        {"midnight", "13:00 AM", "0:30 PM", "24:00 PM", "上午12:00", "晚上12点", "晚上1点"},
		"not a time":       {"7:5", "-7:30", "7:", "pm", "7:30Z", "7:30+08:00", "上午7:30 pm", "07:00-18:00", "7:30:15.5"},
		"from 00 to 59":    {"7:60", "7:30:60"},
		"later than 24:00": {"24:01", "24:00:01", "26:00"},
	})
}

func TestParseDate(t *testing.T) {
	checkSpellings(t, schedule.ParseDate, map[string][]string{
		"2026-02-15": {"2026/2/15", "2026.2.15", "2026年2月15日", " ２０２６－０２－１５ "},
		"2028-02-29": nil, "1969-12-31": nil, "9999-12-31": nil,
	}, map[string][]string{
		"not a date":   {"", "02/03/2026", "26-02-15", "46068", "2026-02-15T00:00:00Z"},
		"no such date": {"2026-02-29", "2026-15-02", "2026-01-00"},
	})
}

func TestEverySetOfDaysReadsBack(t *testing.T) {
	for days := range schedule.Daily + 1 {
		if got, err := schedule.ParseDays(days.String()); err != nil || got != days {
			t.Errorf("%07b prints as %q, which reads as %07b, %v", days, days, got, err)
		}
	}
}

func TestDatesAgreeWithPackageTime(t *testing.T) {
	for date := schedule.Date(-800); date < 800; date++ {
		noon := time.Date(1970, 1, 1+int(date), 12, 0, 0, 0, time.UTC)
		if schedule.DateOf(noon, time.UTC) != date || date.Weekday() != noon.Weekday() || date.String() != noon.Format(time.DateOnly) {
			t.Fatalf("day %d is %v %v; want %v", date, date.Weekday(), date, noon)
		}
	}
}

func TestErrorsAreInEveryLanguage(t *testing.T) {
	_, days := schedule.ParseDays("1-5")
	_, clock := schedule.ParseTime("7.30")
	_, date := schedule.ParseDate("2026-02-30")
	_, zone := schedule.LoadZone("Mars")
	for want, err := range map[string]error{"“1-5”：星期序号": days, "“7.30”：单独的数字": clock, "没有这个日期": date, "“Mars”不是时区": zone} {
		if got := words.Of(err).In(words.Chinese); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
