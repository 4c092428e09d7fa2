package schedule_test

import (
	"fmt"
	"testing"
	"unicode/utf8"

	"github.com/tapwheel/tapwheel/schedule"
)

// fuzzSpelling checks that what parses prints as text that reads back the same,
// and that a refusal is short, valid text.
func fuzzSpelling[T comparable](f *testing.F, parse func(string) (T, error), reread func(string) (T, error), seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		value, err := parse(text)
		if err != nil {
			if message := err.Error(); len(message) > 16<<10 || !utf8.ValidString(message) {
				t.Fatalf("%q is refused with %q", text, message)
			}
			return
		}
		if again, err := reread(fmt.Sprint(value)); err != nil || again != value {
			t.Fatalf("%q reads as %v, which reads back as %v, %v", text, value, again, err)
		}
	})
}

func FuzzParseTime(f *testing.F) {
	fuzzSpelling(f, schedule.ParseTime, schedule.ParseTime, "07:30", "24:00", "7:30:15 pm", "０７：３０", "下午3点半", "25:61")
}

func FuzzParseDays(f *testing.F) {
	fuzzSpelling(f, schedule.ParseDays, schedule.ParseDays, "mon-fri", "daily", "Sat, Sun", "fri-mon", "周一至周五", "0111110")
}

func FuzzParseMask(f *testing.F) {
	// No days is a mask, but has no other spelling.
	reread := func(text string) (schedule.Days, error) {
		if text == schedule.Days(0).String() {
			return 0, nil
		}
		return schedule.ParseDays(text)
	}
	fuzzSpelling(f, schedule.ParseMask, reread, "0111110", "0000000", "1111111", "11")
}

func FuzzParseWeekday(f *testing.F) {
	fuzzSpelling(f, schedule.ParseWeekday, schedule.ParseWeekday, "mon", "Sunday", "星期三", "8")
}

func FuzzParseDate(f *testing.F) {
	fuzzSpelling(f, schedule.ParseDate, schedule.ParseDate, "2026-09-07", "2024-02-29", "2026/9/7", "2026年9月7日", "0000-01-01")
}
