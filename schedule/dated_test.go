package schedule_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/schedule"
)

func dated(text string) (list []schedule.Window) {
	if err := json.Unmarshal([]byte("["+text+"]"), &list); err != nil {
		panic(err)
	}
	return list
}

func TestBoundSpellings(t *testing.T) {
	for want, texts := range map[string]string{
		"2027-10-01": "2027-10-01|2027/10/1|2027.10.1|2027年10月1日|２０２７－１０－０１|20271001|1 Oct 2027|1-Oct-27|October 1st, 2027|Friday, October 1, 2027|2027-10-01 00:00:00|2027年10月1日 星期五",
		"2027-12-25": "25/12/2027|12/25/2027|25.12.2027",
		"10-01":      "10-01|10-1|10月1日|每年10月1号|1-Oct|Oct 1|10–01",
		"02-29":      "02-29|2/29|29 February",
	} {
		for text := range strings.SplitSeq(texts, "|") {
			if got, err := schedule.ParseBound(text); got.String() != want {
				t.Errorf("%q is %q, %v; want %s", text, got, err, want)
			}
		}
	}
	for want, texts := range map[string]string{
		"ambiguous":     "6/7/2027|6/7|01.02.2027",
		"no such date":  "2027-02-29|02-30|13-01|00-10|0001-01-01|1 Octember|30-04",
		"count of days": "46174",
		"not a date":    "|10.1|07:00|2027-10|10/1/27|2027-10-01 08:00",
	} {
		for text := range strings.SplitSeq(texts, "|") {
			if got, err := schedule.ParseBound(text); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q is %q, %v; want %s", text, got, err, want)
			}
		}
	}
}

func TestDatedWindowsAreChecked(t *testing.T) {
	for keys, field := range map[string]string{
		`"days":"mon","from":"10-01"`:                        "to",
		`"days":"mon","from":"2027-10-01","to":"04-30"`:      "from",
		`"days":"mon","from":"2027-10-01","to":"2027-04-30"`: "to",
		`"days":"mon","when":"never"`:                        "when",
		`"days":"mon","dates":["2027-06-07"]`:                "dates",
		`"dates":["2027-06-07"],"when":"days_off"`:           "dates",
		`"dates":["2027-06-08","2027-06-07"]`:                "dates",
		`"from":"2027-06-07"`:                                "days",
	} {
		err := dated(`{"on":"07:00","off":"18:00",` + keys + `}`)[0].Validate()
		if wrong, is := errors.AsType[*schedule.WindowError](err); !is || wrong.Field != field {
			t.Errorf("%s: %v; want a fault in %s", keys, err, field)
		}
	}
}

func TestDatedEdges(t *testing.T) {
	for _, c := range []struct{ name, windows, from, until string }{
		{"a season's last night runs on", `{"days":"daily","on":"22:00","off":"06:00","from":"10-01","to":"04-30"}`, "2027-05-01T01:00:00Z", "2027-05-01T06:00:00Z"},
		{"and the next is in autumn", `{"days":"daily","on":"22:00","off":"06:00","from":"10-01","to":"04-30"}`, "2027-05-01T06:00:00Z", "2027-10-01T22:00:00Z"},
		{"from a leap day, in a common year", `{"days":"daily","on":"07:00","off":"08:00","from":"02-29","to":"03-31"}`, "2027-01-01T00:00:00Z", "2027-03-01T07:00:00Z"},
		{"a leap day alone", `{"days":"daily","on":"07:00","off":"08:00","from":"02-29","to":"02-29"}`, "2028-03-01T00:00:00Z", "2032-02-29T07:00:00Z"},
		{"a date far ahead", `{"dates":["2090-06-07"],"on":"06:00","off":"12:00"}`, "2027-01-01T00:00:00Z", "2090-06-07T06:00:00Z"},
		{"dates that have passed", `{"dates":["2026-06-07"],"on":"06:00","off":"12:00"}`, "2027-01-01T00:00:00Z", "0001-01-01T00:00:00Z"},
	} {
		tt := schedule.Timetable{Windows: dated(c.windows), Zone: time.UTC}
		if _, until := tt.At(instant(c.from)); !until.Equal(instant(c.until)) {
			t.Errorf("%s: changes at %v; want %s", c.name, until, c.until)
		}
	}
}

const seasonsAlwaysOn = `{"days":"daily","on":"00:00","off":"24:00","from":"10-01","to":"04-30"},{"days":"daily","on":"00:00","off":"24:00","from":"05-01","to":"09-30"}`

func TestLookingThroughSeasonsIsBounded(t *testing.T) {
	asked := &counted{Following: &schedule.Following{}}
	tt := schedule.Timetable{Windows: dated(seasonsAlwaysOn), Zone: time.UTC, Exceptions: asked}
	if on, until := tt.At(instant("2027-01-01T00:00:00Z")); !on || !until.IsZero() || asked.asked > 1500 {
		t.Errorf("on %v until %v, after asking about %d dates", on, until, asked.asked)
	}
}

func TestEnded(t *testing.T) {
	const night, exam = `{"days":"daily","on":"22:00","off":"06:00","to":"2027-06-30"}`, `{"dates":["2027-06-07"],"on":"06:00","off":"12:00"}`
	today := must(schedule.ParseDate("2027-07-01"))
	endedAt := func(windows string, now schedule.TimeOfDay) (schedule.Date, bool) {
		return schedule.Timetable{Windows: dated(windows), Zone: time.UTC}.Ended(today.At(now, time.UTC))
	}
	if _, ended := endedAt(night+","+exam, 5*3600); ended {
		t.Error("ended during its last night")
	}
	if last, ended := endedAt(night+","+exam, 6*3600); !ended || last != today-1 {
		t.Errorf("ended %v on %v", ended, last)
	}
	for _, text := range []string{"", exam + "," + seasonsAlwaysOn, exam + `,{"days":"mon","on":"06:00","off":"12:00"}`} {
		if _, ended := endedAt(text, 0); ended {
			t.Errorf("[%s] ended", text)
		}
	}
}

func TestDatedJSON(t *testing.T) {
	const text = `{"days":"mon-fri","on":"07:00","off":"18:00"},{"days":"wed","on":"10:00","off":"12:00","from":"10-01","to":"04-30","when":"days_off"},{"on":"06:00","off":"12:00","dates":["2027-06-07"]}`
	list := dated(text)
	if got := string(must(json.Marshal(list))); got != "["+text+"]" || list[0].Dated != nil {
		t.Errorf("came back as %s", got)
	}
	if a, b := (schedule.Schedule{Windows: list}), (schedule.Schedule{Windows: dated(text)}); !a.Equal(&b) {
		t.Error("differs from its copy")
	}
	if list[1].Equal(list[1].WithDating(schedule.Dated{From: 10_01, To: 4_30})) {
		t.Error("equals a window of other dates")
	}
}

func BenchmarkDated(b *testing.B) {
	for name, text := range map[string]string{
		"weekly":    `{"days":"mon-fri","on":"07:00","off":"18:00"}`,
		"in season": `{"days":"mon-fri","on":"07:00","off":"18:00","from":"10-01","to":"04-30"}`,
		"always on": seasonsAlwaysOn,
	} {
		tt, at := schedule.Timetable{Windows: dated(text), Zone: time.UTC}, instant("2027-01-04T12:00:00Z")
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				tt.At(at)
			}
		})
	}
}
