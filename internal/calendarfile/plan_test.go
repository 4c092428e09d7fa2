package calendarfile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/internal/calendarfile"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// told gives how the first title of a file is read.
func told(t *testing.T, events ...string) string {
	t.Helper()
	plan, err := planOf(ical(events...), site, calendarfile.Choice{})
	if err != nil {
		t.Fatalf("%q: %v", events, err)
	}
	switch title := plan.Titles[0]; {
	case !title.Taken:
		return string(title.Skip) + string(title.Doubt)
	case title.Untold != nil:
		return "untold"
	default:
		return string(title.As)
	}
}

func TestASaturdayIsToldByItsTitle(t *testing.T) {
	for want, titles := range map[string][]string{
		"workday": {
			"Make-up workday", "MAKEUP WORKING DAY", "Make‑up work day for the Spring Festival holiday", "Special Working Day", "Working day", "Snow make-up day",
			"Make-up classes", "补课", "補課", "補行上班", "補行上課日", "补周五的课", "调休上班", "国庆节（ 班 ）", "调整工作日", "Рабочий день",
			"国庆节|X-APPLE-SPECIAL-DAY:ALTERNATE-WORKDAY", "Working day|DESCRIPTION:Observance",
		},
		"off":    {"Non-working day", "No school day", "Make-up holiday", "Make-up day off", "Day off in lieu of a working day", "補假", "Kite Day|DESCRIPTION:Public holiday"},
		"untold": {"Open day", "调休", "班会", "不补课", "停止上班及上課", "Exams"},
	} {
		for _, title := range titles {
			if got := told(t, "DTSTART:20260509|SUMMARY:"+title); got != want {
				t.Errorf("%s: got %s, want %s", title, got, want)
			}
		}
	}
}

func TestWhatAFileMarksAsNoHolidayIsSkipped(t *testing.T) {
	for want, marks := range map[string][]string{
		"observance": {
			`DESCRIPTION:Observance\nHidden in Google Calendar settings`, "DESCRIPTION:Observance", "CATEGORIES:Observance",
			`DESCRIPTION:节假日\n可在 Google 日历的设置中隐藏`, `DESCRIPTION:Célébration\nÀ masquer dans Goo| gle Agenda > Paramètres`,
			`DESCRIPTION;LANGUAGE=fi:Merkkipäivä\nPiilota Google-kalenterin asetuksissa`, "SUMMARY:Kite Day (Not a Public Holiday)",
		},
		"half_day": {`DESCRIPTION:Public holiday\nThis is a half-day holiday.`},
		"off": {
			"DESCRIPTION:公众假期", "DESCRIPTION:节假日", `DESCRIPTION:Shut\nJoin with Google Meet`, `DESCRIPTION:Notice\nhttps://docs.google.com/x`,
			"DESCRIPTION:In observance of the day", "DESCRIPTION:\xc9\xcf", `DESCRIPTION;X=":`,
		},
	} {
		for _, mark := range marks {
			if got := told(t, "DTSTART:20260506|"+mark); got != want {
				t.Errorf("%s: got %s, want %s", mark, got, want)
			}
		}
	}
	if got := told(t, "DTSTART:20260420|SUMMARY:母亲节", "DTSTART:20260501|SUMMARY:劳动节|X-APPLE-SPECIAL-DAY:WORK-HOLIDAY"); got != "unmarked" {
		t.Errorf("beside Apple's mark: got %s", got)
	}
}

func TestWholeDatesAreTheSameInEveryZone(t *testing.T) {
	for _, file := range []string{
		ical("DTSTART;TZID=Asia/Tokyo;VALUE=DATE:20260302|DTEND;TZID=Asia/Tokyo;VALUE=DATE:20260304"),
		ical("DTSTART;TZID=Asia/Tokyo:20260302T000000|DTEND;TZID=Asia/Tokyo:20260304T000000"),
		ical("DTSTART;TZID=Nowhere:20260302T000000|DTEND;TZID=Nowhere:20260303T235900"),
		ical("DTSTART;TZID=America/Denver:20260302T000000|DURATION:PT48H"),
		ical("DTSTART:20260302T000000Z|DTEND:20260304T000000Z"),
		ical("DTSTART:20260302T000000Z|DTEND:20260303T235959Z"),
		ical("DTSTART:20260301T160000Z|DTEND:20260303T160000Z|X-MICROSOFT-CDO-ALLDAYEVENT:TRUE"),
		ical("DTSTART:20260302T080000Z|DTEND:20260304T075959Z|X-MICROSOFT-MSNCALENDAR-ALLDAYEVENT:TRUE"),
		ical("DTSTART:20260301T110000Z|DTEND:20260303T110000Z|X-FUNAMBOL-ALLDAY:1"),
		ical("DTSTART;TZID=Europe/Berlin:20260302T000000|DURATION:P1D|RRULE:FREQ=DAILY;UNTIL=20260303T230000Z|EXDATE:20260303T230000Z"),
		strings.Replace(ical("DTSTART:20260301T230000Z|DTEND:20260303T230000Z"), "\n", "\nX-WR-TIMEZONE:Europe/Berlin\n", 1),
	} {
		for _, name := range []string{"UTC", "Asia/Shanghai", "America/Los_Angeles", "Pacific/Auckland", "Asia/Kolkata"} {
			zone, _ := schedule.LoadZone(name)
			plan, err := planOf(file, calendarfile.Options{Zone: zone, Today: site.Today}, calendarfile.Choice{})
			if got := describe(plan); got != "03-02..03-03 off" {
				t.Errorf("in %s, got %q, %v from\n%s", name, got, err, file)
			}
		}
	}
}

func TestAZoneThatTheFileDefinesIsFollowed(t *testing.T) {
	const rules = "BEGIN:STANDARD|DTSTART:16011104T020000|RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11|TZOFFSETFROM:-0400|TZOFFSETTO:-0500|END:STANDARD|" +
		"BEGIN:DAYLIGHT|DTSTART:16010311T020000|RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3|TZOFFSETFROM:-0500|TZOFFSETTO:-0400|END:DAYLIGHT"
	defining := func(name, rules string) string {
		// 11:30 in New York is just after midnight in Shanghai in winter, and just before it in summer.
		file := ical(fmt.Sprintf(`DTSTART;TZID="%s":20260302T113000|RRULE:FREQ=WEEKLY;COUNT=2|RDATE;TZID="%[1]s":20261102T113000`, strings.ReplaceAll(name, `\`, "")))
		return strings.Replace(file, "END:VCALENDAR", strings.ReplaceAll("BEGIN:VTIMEZONE|TZID:"+name+"|"+rules+"|END:VTIMEZONE|END:VCALENDAR", "|", "\n"), 1)
	}
	for _, name := range []string{"Customized Time Zone", "EST", `(UTC-05:00) Toronto\, Ottawa`} {
		if plan, err := read(defining(name, rules)); describe(plan) != "03-03 off; 03-09 off; 11-03 off" {
			t.Errorf("%s: got %q, %v", name, describe(plan), err)
		}
	}
	if _, err := read(defining("Ours", strings.ReplaceAll(rules, "-0500", "five"))); err == nil || !strings.Contains(err.Error(), `"FIVE" is not an offset`) {
		t.Errorf("a damaged zone gave %v", err)
	}
}

var terms = []string{
	"DTSTART:20260105|DTEND:20260214|SUMMARY:Term 3",
	"DTSTART:20260216|DTEND:20260221|SUMMARY:Half-term holiday",
	"DTSTART:20260223|DTEND:20260328|SUMMARY:Term 4",
	"DTSTART:20260330|SUMMARY:Founders Day",
	"DTSTART:20260401|SUMMARY:Kite Day|DESCRIPTION:Observance",
}

// series makes single days with titles of their own, some days apart.
func series(title string, n, apart int) (events []string) {
	for i := range n {
		events = append(events, fmt.Sprintf("DTSTART:%s|SUMMARY:%s %d", time.Date(2026, 9, 1+i*apart, 0, 0, 0, 0, time.UTC).Format("20060102"), title, i))
	}
	return events
}

func TestDoubts(t *testing.T) {
	for _, c := range []struct {
		want   string
		events []string
	}{
		{"open", terms},
		{"open", []string{"DTSTART:20260105|SUMMARY:小寒"}},
		{"open", []string{"DTSTART:20270212|SUMMARY:Valentine’s Day|X-APPLE-STRUCTURED-LOCATION"}},
		{"open", []string{"DTSTART:20260105|SUMMARY:Classes resume after the break"}},
		{"open", []string{"DTSTART:20260105|DTEND:20260214|SUMMARY:Half term 3"}},
		{"off", []string{"DTSTART:20260216|DTEND:20260221|SUMMARY:Half term"}},
		{"off", []string{"DTSTART:20260105|SUMMARY:Teacher workday - no school"}},
		{"mixed", []string{"DTSTART:20261001|DTEND:20261008|SUMMARY:国庆节放假，10月10日补班"}},
		{"long", []string{"DTSTART:20260105|DTEND:20260120|SUMMARY:Michaelmas"}},
		{"off", []string{"DTSTART:20260103|DTEND:20260119|SUMMARY:Christmas"}},
		{"long", []string{"DTSTART:20260105|RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;COUNT=11|SUMMARY:Unterricht"}},
		{"long", series("Day", 21, 1)},
		{"off", []string{"DTSTART:20260102|SUMMARY:Founders Day", "DTSTART:20260105|DTEND:20260220|SUMMARY:Lent"}},
		{"off", []string{"DTSTART:20260629|DTEND:20260901|SUMMARY:Sommerferien"}},
		{"off", []string{"DTSTART:20260629|DTEND:20260901|SUMMARY:Camp", "DTSTART:20260630|DTEND:20260901|SUMMARY:暑假"}},
		{"many", series("Feast", 27, 7)},
		{"off", series("Feast", 26, 7)},
		{"off", series("Feast", 60, 21)},
		{"most", []string{"DTSTART:20260901|DTEND:20270601|SUMMARY:Holiday club"}},
	} {
		if got := told(t, c.events...); got != c.want {
			t.Errorf("%s: got %s, want %s", c.events[0], got, c.want)
		}
	}
	if plan, err := planOf(`{"days": [{"from": "2026-01-01", "to": "2026-12-31", "as": "off", "label": "Term"}]}`, site, calendarfile.Choice{}); err != nil || !plan.Ambiguity.IsZero() {
		t.Errorf("dates that are stated are in doubt: %v, %v", plan.Ambiguity, err)
	}
}

func TestAChoiceSettlesOnlyWhatItNames(t *testing.T) {
	const holidays = "02-16..02-20 off Half-term holiday; 03-30 off Founders Day"
	for _, c := range []struct {
		choice calendarfile.Choice
		want   string
	}{
		{calendarfile.Choice{}, `it is ambiguous which events are days off: "Term 3", "Term 4" (reads as term time or an ordinary day)`},
		{calendarfile.Choice{Except: []string{"term 3"}}, `it is ambiguous which events are days off: "Term 4" (reads as term time or an ordinary day)`},
		{calendarfile.Choice{Except: []string{"Term"}}, holidays},
		{calendarfile.Choice{Only: []string{"holiday", "Day"}}, holidays},
		{calendarfile.Choice{Only: []string{"Term 4", "Kite Day"}}, "02-23..03-27 off Term 4; 04-01 off Kite Day"},
		{calendarfile.Choice{All: true, Except: []string{"Term 4", "holiday"}}, "01-05..02-13 off Term 3; 03-30 off Founders Day"},
		{calendarfile.Choice{Ticked: []bool{false, true, false, true, false}}, holidays},
		{calendarfile.Choice{Ticked: []bool{true}}, "the file is not the one that was shown; choose it again"},
		{calendarfile.Choice{Except: []string{"Trem"}}, `no title is, or has in it, "Trem"`},
		{calendarfile.Choice{Only: []string{""}}, `no title is, or has in it, ""`},
	} {
		plan, err := planOf(ical(terms...), site, c.choice)
		got := describe(plan)
		if err != nil || !plan.Ambiguity.IsZero() {
			got = words.Of(err).String() + plan.Ambiguity.String()
		}
		if got != c.want {
			t.Errorf("%+v: got %s, want %s", c.choice, got, c.want)
		}
	}
}

func TestErrorsAreInEveryLanguage(t *testing.T) {
	for name, c := range unreadable {
		_, err := read(c.file)
		if said := words.Of(err); said.Kind() == "" && name != "broken JSON" {
			t.Errorf("%s: %v is only in English", name, err)
		}
	}
}
