package schedule_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/schedule"
)

func entry(from, to string, as schedule.As) schedule.Entry {
	return schedule.Entry{From: must(schedule.ParseDate(from)), To: must(schedule.ParseDate(to)), As: as}
}

func ExampleFollowing() {
	week := timetable(shanghai, "mon-fri 07:00-18:00")
	week.Exceptions = &schedule.Following{
		Names: []schedule.CalendarName{"cn"},
		Calendars: map[schedule.CalendarName]*schedule.Calendar{"cn": schedule.NewCalendar([]schedule.Entry{
			entry("2026-02-14", "2026-02-14", schedule.AsWorkday),
			entry("2026-02-15", "2026-02-23", schedule.AsOff),
		})},
	}
	for edge := range week.Edges(instant("2026-02-14T00:00:00+08:00"), instant("2026-02-24T12:00:00+08:00")) {
		fmt.Println(edge.At.Format("Mon Jan 2 15:04"), edge.On)
	}
	// Output:
	// Sat Feb 14 07:00 true
	// Sat Feb 14 18:00 false
	// Tue Feb 24 07:00 true
}

func ExampleCalendar_With() {
	calendar := schedule.NewCalendar([]schedule.Entry{
		entry("2026-07-01", "2026-07-31", schedule.AsOff),
		entry("2026-09-05", "2026-09-05", schedule.AsWorkday),
	})
	for _, e := range calendar.With([]schedule.Entry{entry("2026-09-05", "2026-09-06", "fri")}).Entries() {
		fmt.Println(e.From, e.To, e.As)
	}
	// Output:
	// 2026-07-01 2026-07-31 off
	// 2026-09-05 2026-09-06 fri
}

func TestEntryLength(t *testing.T) {
	for to, valid := range map[string]bool{"2027-12-31": false, "2028-01-01": true, "2028-12-31": true, "2029-01-01": false} {
		if err := entry("2028-01-01", to, schedule.AsOff).Validate(); (err == nil) != valid {
			t.Errorf("2028-01-01 to %s: %v", to, err)
		}
	}
}

// The model's calendars lie in these dates.
const (
	modelFirst schedule.Date = 20_400
	modelDays  schedule.Date = 90
)

var modelWeekdays = map[schedule.As]time.Weekday{
	"sun": time.Sunday, "mon": time.Monday, "fri": time.Friday, "sat": time.Saturday,
}

func randomEntries(random *rand.Rand) []schedule.Entry {
	kinds := []schedule.As{schedule.AsOff, schedule.AsOff, schedule.AsWorkday, "sun", "fri"}
	entries := make([]schedule.Entry, random.IntN(9))
	for i := range entries {
		from := modelFirst + schedule.Date(random.IntN(int(modelDays)-25))
		to := from + schedule.Date(random.IntN(1+random.IntN(25)))
		entries[i] = schedule.Entry{From: from, To: to, As: kinds[random.IntN(len(kinds))], Label: fmt.Sprint(random.Uint64())}
	}
	return entries
}

// paint writes entries over one another, date by date.
func paint(entries []schedule.Entry) map[schedule.Date]schedule.Entry {
	dates := map[schedule.Date]schedule.Entry{}
	for _, e := range entries {
		for date := e.From; date <= e.To; date++ {
			dates[date] = e
		}
	}
	return dates
}

func firstFrom(model map[schedule.Date]schedule.Entry, from schedule.Date) (schedule.Date, bool) {
	for date := from; date < modelFirst+modelDays; date++ {
		if _, ok := model[date]; ok {
			return date, true
		}
	}
	return 0, false
}

func checkCalendar(t *testing.T, seed uint64, calendar *schedule.Calendar, model map[schedule.Date]schedule.Entry) {
	t.Helper()
	var wantLast schedule.Date
	for date := modelFirst - 2; date < modelFirst+modelDays; date++ {
		want, named := model[date]
		if got, ok := calendar.On(date); got != want || ok != named {
			t.Fatalf("seed %d: On(%s) = %v, want %v", seed, date, got, want)
		}
		wantNext, more := firstFrom(model, date)
		if got, ok := calendar.Next(date); got != wantNext || ok != more {
			t.Fatalf("seed %d: Next(%s) = %s, want %s", seed, date, got, wantNext)
		}
		if named {
			wantLast = date
		}
	}
	days := 0
	for _, run := range calendar.Runs() {
		days += run.Days(schedule.Weekdays) + run.Days(schedule.Weekend)
		if model[run.From].Label != run.Label || model[run.To].Label != run.Label {
			t.Fatalf("seed %d: the run %v is not what wins its dates", seed, run)
		}
	}
	if days != len(model) {
		t.Fatalf("seed %d: the runs have %d dates, want %d", seed, days, len(model))
	}
	if got, ok := calendar.Last(); got != wantLast || ok != (len(model) > 0) {
		t.Fatalf("seed %d: Last() = %s, want %s", seed, got, wantLast)
	}
}

func TestCalendarMatchesAMap(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		old, more := randomEntries(random), randomEntries(random)
		calendar := schedule.NewCalendar(old)
		grown, model := calendar.With(more), paint(slices.Concat(old, more))
		checkCalendar(t, seed, calendar, paint(old))
		checkCalendar(t, seed, grown, model)

		for _, e := range grown.Entries() {
			if !slices.Contains(slices.Collect(maps.Values(model)), e) {
				t.Fatalf("seed %d: kept %v, which decides no date", seed, e)
			}
		}
		if again := grown.With(more); !slices.Equal(again.Entries(), grown.Entries()) {
			t.Fatalf("seed %d: adding the same again gave %v, not %v", seed, again.Entries(), grown.Entries())
		}
		var restored schedule.Calendar
		if err := json.Unmarshal(must(json.Marshal(grown)), &restored); err != nil {
			t.Fatal(err)
		}
		checkCalendar(t, seed, &restored, model)
		if restored.Digest() != grown.Digest() || (calendar.Digest() == grown.Digest()) != slices.Equal(old, grown.Entries()) {
			t.Fatalf("seed %d: the digest does not follow the entries", seed)
		}
	}
}

func TestFollowingMatchesAMap(t *testing.T) {
	weeks := []string{"mon-fri 07:00-18:00", "fri 22:00-02:00; sun 00:00-24:00", "daily 00:00-24:00", "mon 06:00-07:00; sat 23:00-06:00"}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		upper, lower := randomEntries(random), randomEntries(random)
		following := &schedule.Following{
			Names:     []schedule.CalendarName{"upper", "missing", "lower"},
			WorkdayAs: []schedule.As{"", "fri", "sat"}[random.IntN(3)],
			Calendars: map[schedule.CalendarName]*schedule.Calendar{
				"upper": schedule.NewCalendar(upper), "lower": schedule.NewCalendar(lower), "unfollowed": schedule.NewCalendar(randomEntries(random)),
			},
		}
		week := timetable("UTC", weeks[random.IntN(len(weeks))])
		week.Exceptions = following

		from, to := (modelFirst-7).At(0, time.UTC), (modelFirst+modelDays).At(0, time.UTC)
		on := hoursOn(week.Windows, paint(slices.Concat(lower, upper)), following.WorkdayAs)
		var want []schedule.Edge
		for at := from; at.Before(to); at = at.Add(time.Hour) {
			if on[at.Unix()] != on[at.Unix()-3600] {
				want = append(want, schedule.Edge{At: at, On: on[at.Unix()]})
			}
		}
		got := slices.Collect(week.Edges(from, to))
		if !slices.EqualFunc(got, want, func(a, b schedule.Edge) bool { return a.On == b.On && a.At.Equal(b.At) }) {
			t.Fatalf("seed %d: edges\n%v, want\n%v", seed, got, want)
		}
	}
}

// hoursOn gives the Unix time of every hour in UTC that is on.
func hoursOn(windows []schedule.Window, model map[schedule.Date]schedule.Entry, workdayAs schedule.As) map[int64]bool {
	on := map[int64]bool{}
	for date := modelFirst - 10; date <= modelFirst+modelDays; date++ {
		day, as := date.Weekday(), model[date].As
		if as == schedule.AsWorkday {
			day, as = time.Monday, workdayAs
		}
		if named, ok := modelWeekdays[as]; ok {
			day = named
		}
		for _, w := range windows {
			end := w.Off
			if end < w.On {
				end += 86400
			}
			for at := w.On; at < end && as != schedule.AsOff && w.Days&(1<<day) != 0; at += 3600 {
				on[int64(date)*86400+int64(at)] = true
			}
		}
	}
	return on
}
