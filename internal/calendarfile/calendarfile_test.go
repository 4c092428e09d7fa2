package calendarfile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/calendarfile"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// site is in Shanghai, on 2026-06-01.
var site = func() calendarfile.Options {
	zone, err := schedule.LoadZone("Asia/Shanghai")
	if err != nil {
		panic(err)
	}
	return calendarfile.Options{Zone: zone, Today: schedule.DateOf(time.Date(2026, 6, 1, 0, 0, 0, 0, zone), zone)}
}()

// ical makes a file of events, whose lines are set apart by "|".
func ical(events ...string) string {
	text := "BEGIN:VCALENDAR|"
	for _, event := range events {
		text += "BEGIN:VEVENT|" + event + "|END:VEVENT|"
	}
	return strings.ReplaceAll(text+"END:VCALENDAR|", "|", "\n")
}

func planOf(content string, options calendarfile.Options, choice calendarfile.Choice) (calendarfile.Plan, error) {
	file, err := calendarfile.Read([]byte(content), options)
	if err != nil {
		return calendarfile.Plan{}, err
	}
	return calendarfile.Choose([]calendarfile.File{file}, choice)
}

// read takes a file at the site, whatever the doubts.
func read(content string) (calendarfile.Plan, error) {
	return planOf(content, site, calendarfile.Choice{All: true})
}

// describe leaves out the year 2026.
func describe(plan calendarfile.Plan) string {
	if plan.Calendar == nil {
		return ""
	}
	var runs []string
	for _, e := range plan.Calendar.Entries() {
		dates := e.From.String()
		if e.To != e.From {
			dates += ".." + e.To.String()
		}
		runs = append(runs, strings.TrimSpace(fmt.Sprintf("%s %s %s", strings.ReplaceAll(dates, "2026-", ""), e.As, e.Label)))
	}
	return strings.Join(runs, "; ")
}

const holidayCN = `{"year": 2026, "papers": [], "days": [
{"name": "春节", "date": "2026-02-14", "isOffDay": false},
{"name": "春节", "date": "2026-02-16", "isOffDay": true},
{"name": "春节", "date": "2026-02-15", "isOffDay": true}]}`

var readable = map[string]struct{ file, want, note string }{
	"own JSON":         {`{"name": "other", "days": [{"from": "2026-07-01", "to": "2026-07-09", "as": "off", "label": "x"}]}`, "07-01..07-09 off x", ""},
	"own JSON unnamed": {`{"days": [{"from": "2026-07-04", "as": "Friday"}]}`, "07-04 fri", ""},
	"holiday-cn":       {holidayCN, "02-14 workday 春节; 02-15..02-16 off 春节", ""},
	"next year's":      {`{"$schema": "x", "year": 2027, "papers": [], "days": []}`, "", ""},
	"empty":            {" \n", "", ""},
	"no events":        {ical(), "", ""},

	"exclusive end":  {ical("DTSTART;VALUE=DATE:20260101|DTEND;VALUE=DATE:20260104"), "01-01..01-03 off", ""},
	"no length":      {ical("DTSTART:20260101", "DTSTART:20260105|DTEND:20260105", "DTSTART:20260107T000000"), "01-01 off; 01-05 off; 01-07 off", ""},
	"duration":       {ical("DTSTART:20260101|DURATION:P1W", "DTSTART:20260201T230000|DURATION:PT1H1S"), "01-01..01-07 off; 02-01..02-02 off", ""},
	"to midnight":    {ical("DTSTART:20260101T090000|DTEND:20260103T000000"), "01-01..01-02 off", ""},
	"date to a time": {ical("DTSTART:20260101|DTEND:20260103T235959"), "01-01..01-03 off", ""},
	"UTC":            {ical("DTSTART:20260101T160000Z|DTEND:20260102T160000Z"), "01-02 off", ""},
	"other zones": {ical("DTSTART;TZID=America/New_York:20260101T120000", `DTSTART;TZID="Pacific Standard Time":20260201T120000`),
		"01-02 off; 02-02 off", ""},
	"Outlook's whole day": {ical("DTSTART;TZID=Europe/Berlin:20260101T000000|DTEND;TZID=Europe/Berlin:20260102T000000|X-MICROSOFT-CDO-ALLDAYEVENT:TRUE"),
		"01-01 off", ""},
	"over a year": {ical("DTSTART:20260101|DTEND:20270201"), "01-01..2027-01-01 off; 2027-01-02..2027-01-31 off", ""},
	"alarm": {ical("BEGIN:VALARM|SUMMARY:上班|DURATION:P9D|END:VALARM|DTSTART:20260101|SUMMARY:元旦|DESCRIPTION:1月4日上班"),
		"01-01 off 元旦", ""},
	"label":          {ical(`DTSTART:20260101|SUMMARY;LANGUAGE=en:New\nYear\, ` + "\x1b\u202e| again"), "01-01 off New Year, again", ""},
	"long label":     {ical("DTSTART:20260101|SUMMARY:" + strings.Repeat("节", 300)), "01-01 off " + strings.Repeat("节", 199) + "…", ""},
	"fold in a rune": {ical("DTSTART:20260101|SUMMARY:上\xe7| \x8f\xad"), "01-01 workday 上班", ""},
	"two calendars":  {ical("DTSTART:20260101") + ical("DTSTART:20260102"), "01-01..01-02 off", ""},

	"work marks": {ical("DTSTART:20260101|SUMMARY:上班(补春节假期)", "DTSTART:20260102|SUMMARY:补班", "DTSTART:20260103|SUMMARY:春节（班）",
		"DTSTART:20260104|SUMMARY:班会", "DTSTART:20260105|SUMMARY:不上班"),
		"01-01 workday 上班(补春节假期); 01-02 workday 补班; 01-03 workday 春节（班）; 01-04 off 班会; 01-05 off 不上班", ""},
	"rest marks": {ical("DTSTART:20260105|SUMMARY:小寒", "DTSTART:20260101|SUMMARY:元旦（休）", "DTSTART:20260104|SUMMARY:元旦（班）"),
		"01-01 off 元旦（休）; 01-04 workday 元旦（班）", `with （休）: "小寒"`},
	"overlaps": {ical("DTSTART:20260102|SUMMARY:feast", "DTSTART:20260104|SUMMARY:补班", "DTSTART:20260101|DTEND:20260105|SUMMARY:break"),
		"01-01 off break; 01-02 off feast; 01-03 off break; 01-04 workday 补班", ""},
	"cancelled": {ical("DTSTART:20260101|SUMMARY:trip|STATUS:CANCELLED"), "", `cancelled: "trip"`},

	"count and dates": {ical("DTSTART:20260105|RRULE:FREQ=WEEKLY;COUNT=4|EXDATE:20260105,20260119|RDATE:20260301"), "01-12 off; 01-26 off; 03-01 off", ""},
	"start off rule":  {ical("DTSTART:20260104|RRULE:FREQ=WEEKLY;BYDAY=TU;COUNT=2"), "01-04 off; 01-06 off", ""},
	"until a date":    {ical("DTSTART:20260105T090000|RRULE:FREQ=DAILY;UNTIL=20260107"), "01-05..01-07 off", ""},
	"until in UTC": {ical("DTSTART:20260105|RRULE:FREQ=DAILY;UNTIL=20260107T235959Z", "DTSTART:20260205|RRULE:FREQ=DAILY;UNTIL=20260206T160000Z"),
		"01-05..01-07 off; 02-05..02-07 off", ""},
	"clock change": {ical("DTSTART;TZID=America/New_York:20260307T113000|RRULE:FREQ=WEEKLY;COUNT=3|EXDATE:20260321T153000Z"), "03-08 off; 03-14 off", ""},
	"period":       {ical("DTSTART:20260105T090000|RDATE;VALUE=PERIOD:20260201T090000/P1D,20260301T090000/20260303T000000"), "01-05 off; 02-01..02-02 off; 03-01..03-02 off", ""},
	"changed repeats": {ical("UID:a|RECURRENCE-ID:20260112|DTSTART:20260114", "UID:a|SUMMARY:s|DTSTART:20260105|RRULE:FREQ=WEEKLY;COUNT=3",
		"UID:a|RECURRENCE-ID;TZID=Asia/Shanghai:20260119T000000|DTSTART:20260119|STATUS:CANCELLED"), "01-05 off s; 01-14 off s", "cancelled"},
	"cancelled series": {ical("UID:a|DTSTART:20260105|RRULE:FREQ=DAILY|STATUS:CANCELLED", "UID:a|RECURRENCE-ID:20260106|DTSTART:20260114"), "", "cancelled"},
	"endless": {ical("DTSTART:16040501|RRULE:FREQ=YEARLY"),
		"2025-05-01 off; 05-01 off; 2027-05-01 off; 2028-05-01 off; 2029-05-01 off; 2030-05-01 off; 2031-05-01 off", "from 2025 to the end of 2031"},
}

func TestRead(t *testing.T) {
	for name, c := range readable {
		file, err := read(c.file)
		if got := describe(file); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
		said := slices.DeleteFunc(file.Notes, func(note words.Phrase) bool {
			return note.Kind() == "calendarfile.untold" || note.Kind() == "calendarfile.no_dates"
		})
		if notes := words.Join("list.semicolon", said).String(); !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s: notes %q, want %q", name, notes, c.note)
		}
	}
}

func TestReadAsSaved(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	events := ical("DTSTART;VALUE=DATE:20260214|RRULE:FREQ=DAILY;COUNT=1|SUMMARY:春节（班）")
	for text, want := range map[string]string{events: "02-14 workday 春节（班）", holidayCN: readable["holiday-cn"].want} {
		wide, _ := utf16.String(text)
		saved := []string{"\ufeff" + text, wide, strings.ReplaceAll(text, "\n", " \r\n\r\n"), "\n" + strings.TrimSpace(text)}
		if text == events {
			saved = append(saved, strings.ToLower(text), strings.ReplaceAll(text, "\n", "\r"))
		}
		for _, content := range saved {
			if file, err := read(content); err != nil || describe(file) != want {
				t.Errorf("%q: got %q, %v", content, describe(file), err)
			}
		}
	}
}

var unreadable = map[string]struct{ file, want string }{
	"web page":     {"<!DOCTYPE html>", "not a calendar"},
	"too large":    {strings.Repeat(" ", calendarfile.MaxBytes+1), "over 4 MiB"},
	"broken JSON":  {holidayCN[:60], "not JSON at line"},
	"no kind":      {`{"year": 2026, "days": [{"date": "2026-01-01"}]}`, "days[0].isOffDay"},
	"no such date": {`{"days": [{"date": "2026-02-30", "isOffDay": true}]}`, "days[0].date"},
	"both kinds":   {strings.Replace(holidayCN, "02-15", "02-14", 1), "listed both"},
	"cut short":    {strings.TrimSuffix(ical("DTSTART:20260101"), "END:VCALENDAR\n"), "stops before END:VCALENDAR"},
	"cut in event": {"BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20260101", "stops before END:VCALENDAR"},
	"GBK":          {ical("DTSTART:20260101|SUMMARY:\xc9\xcf\xb0\xe0"), "not UTF-8"},
	"lost fold":    {ical("DTSTART:20260101|EXDATE:20260101,|20260102"), "starts with a space"},
	"no start":     {ical("DTSTART:20260101", "SUMMARY:trip"), `event 2, "trip": has no DTSTART`},
	"backwards":    {ical("DTSTART:20260105|DTEND:20260101"), "before the start"},
	"unknown zone": {ical("DTSTART;TZID=Mars:20260105T090000"), `"Mars"`},
	"duration":     {ical("DTSTART:20260105|DURATION:-P1D"), "DURATION"},
	"all later":    {ical("UID:a|DTSTART:20260105|RRULE:FREQ=DAILY", "UID:a|RECURRENCE-ID;RANGE=THISANDFUTURE:20260106|DTSTART:20260107"), "RANGE"},
	"lunar":        {ical("DTSTART:20260217|RRULE:RSCALE=CHINESE;FREQ=YEARLY"), "RSCALE"},
	"each second":  {ical("DTSTART:20260101T000000|RRULE:FREQ=SECONDLY"), "within a day"},
	"never":        {ical("DTSTART:20260101|RRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30"), "no date"},
	"53rd Monday":  {ical("DTSTART:20261201|RRULE:FREQ=MONTHLY;BYDAY=53MO"), "does not exist"},
	"much work":    {ical("DTSTART:20260101|DURATION:P9999D|RRULE:FREQ=DAILY"), "too many dates"},
	"many runs":    {ical("DTSTART:19900101|RRULE:FREQ=DAILY;INTERVAL=2;COUNT=5001"), "a calendar holds 5000"},
}

func TestReadRefuses(t *testing.T) {
	for name, c := range unreadable {
		if file, err := read(c.file); err == nil || !strings.Contains(err.Error(), c.want) || file.Calendar != nil {
			t.Errorf("%s: got %q, %v; want an error with %q", name, describe(file), err, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range readable {
		f.Add([]byte(c.file))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		file, err := planOf(string(content), site, calendarfile.Choice{})
		if err != nil && strings.ContainsAny(err.Error(), "\n\x1b") {
			t.Errorf("the error is not one plain line: %q", err)
		}
		if err != nil {
			return
		}
		for _, e := range file.Calendar.Entries() {
			_, dateErr := schedule.ParseDate(e.To.String())
			if e.Validate() != nil || devices.CheckLabel(e.Label) != nil || dateErr != nil {
				t.Errorf("invalid entry %+v", e)
			}
		}
	})
}
