package schedule_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/schedule"
)

// oddDates are days on which a zone's clock, or Go's account of it, does something unusual.
var oddDates = map[string][]string{
	"Australia/Lord_Howe": {"2026-04-05", "2026-10-04"}, // half an hour
	"America/Santiago":    {"2026-04-05", "2026-09-06"}, // at midnight
	"America/Havana":      {"2026-03-08", "2026-11-01"},
	"Africa/Cairo":        {"2026-04-24", "2026-10-30"},
	"America/St_Johns":    {"2010-11-07"},               // back from 00:01 into the day before
	"Pacific/Apia":        {"2011-12-30"},               // a day skipped
	"Pacific/Kwajalein":   {"1969-09-30"},               // 23 hours repeated
	"Antarctica/Troll":    {"2026-03-29", "2026-10-25"}, // two hours
	"Africa/Casablanca":   {"2026-02-15", "2026-03-22"},
	"Europe/Berlin":       {"2026-03-29", "2026-10-25", "2028-12-31", "2040-12-31"},
	newYork:               {"2026-03-08", "2026-11-01"},
	shanghai:              {"2026-02-15", "2027-02-28", "2028-02-29"},
}

// minute is a real minute, with the clock readings reached for the first time in it, held as UTC.
type minute struct {
	at      time.Time
	reached []time.Time
	clocks  []schedule.TimeOfDay // of those
}

func watchClock(zone *time.Location, from, to time.Time) []minute {
	var minutes []minute
	var next time.Time
	for at := from; at.Before(to); at = at.Add(time.Minute) {
		local := at.In(zone)
		reads := time.Date(local.Year(), local.Month(), local.Day(), local.Hour(), local.Minute(), 0, 0, time.UTC)
		if next.IsZero() {
			next = reads
		}
		m := minute{at: local}
		for ; !next.After(reads); next = next.Add(time.Minute) {
			_, clock := dateAndTime(next)
			m.reached, m.clocks = append(m.reached, next), append(m.clocks, clock)
		}
		minutes = append(minutes, m)
	}
	return minutes
}

func dateAndTime(reading time.Time) (schedule.Date, schedule.TimeOfDay) {
	midnight := reading.Truncate(24 * time.Hour)
	return schedule.Date(midnight.Unix() / 86400), schedule.TimeOfDay(reading.Sub(midnight).Seconds())
}

type opened struct {
	window schedule.Window
	on     schedule.Date
}

// attend is the model: an attendant who opens and closes each window as the clock
// reaches its times. It gives the windows that are open in each minute.
func attend(minutes []minute, list []schedule.Window, exceptions map[schedule.Date]time.Weekday) [][]opened {
	var open []opened
	history := make([][]opened, len(minutes))
	var noted [24 * 60]bool // the only times at which there is anything to do
	for _, w := range list {
		noted[w.On/60], noted[w.Off%schedule.EndOfDay/60] = true, true
	}
	for i := range minutes {
		for j, clock := range minutes[i].clocks {
			if !noted[clock/60] {
				continue
			}
			reading := minutes[i].reached[j]
			date, _ := dateAndTime(reading)
			day, excepted := exceptions[date]
			if !excepted {
				day = reading.Weekday()
			}
			open = slices.DeleteFunc(slices.Clone(open), func(o opened) bool { return o.window.Off%schedule.EndOfDay == clock })
			for _, w := range list {
				if w.On == clock && isDue(w, list, reading, day) {
					open = append(open, opened{w, date})
				}
			}
		}
		history[i] = open
	}
	return history
}

// isDue reads a window's dates as text, as the attendant would. day is whose windows the calendar asks for.
func isDue(w schedule.Window, all []schedule.Window, reading time.Time, day time.Weekday) bool {
	today := reading.Format(time.DateOnly)
	names := func(w schedule.Window) bool { return strings.Contains(schedule.FormatDates(w.Dating().Dates), today) }
	if slices.ContainsFunc(all, names) {
		return names(w)
	}
	from, to := w.Dating().From.String(), w.Dating().To.String()
	if len(from) == len("10-01") {
		today = reading.Format("01-02")
	}
	begun, over := today >= from, to != "" && today > to
	if crosses := to != "" && to < from; crosses && !begun && over || !crosses && (!begun || over) {
		return false
	}
	if w.Dating().When == schedule.WhenDaysOff {
		return day == dayOff && w.Days.Has(reading.Weekday())
	}
	return day != dayOff && w.Days.Has(day)
}

// randomDating ties most of the windows to dates within reach days of one.
func randomDating(random *rand.Rand, list []schedule.Window, around schedule.Date, reach int) []schedule.Window {
	pick := func() schedule.Date { return max(0, around+schedule.Date(random.IntN(2*reach)-reach)) }
	bound := func(skip int) schedule.Bound { return must(schedule.ParseBound(pick().String()[skip:])) }
	for i, w := range list {
		var d schedule.Dated
		if random.IntN(4) == 0 {
			d.When = schedule.WhenDaysOff
		}
		switch a, b := bound(0), bound(0); random.IntN(8) {
		case 0:
			w.Days, d = 0, schedule.Dated{Dates: []schedule.Date{pick(), pick(), pick()}}
		case 1:
			d.From = a
		case 2:
			d.To = a
		case 3:
			d.From, d.To = min(a, b), max(a, b)
		case 4, 5:
			d.From, d.To = bound(len("2026-")), bound(len("2026-"))
		case 6:
			d.From, d.To = pickOne(random, 2_29, 3_01, 1_01, 12_31), pickOne(random, 2_28, 2_29, 12_31, 1_01)
		}
		list[i] = w.WithDating(d)
	}
	return list
}

func pickOne(random *rand.Rand, bounds ...schedule.Bound) schedule.Bound {
	return bounds[random.IntN(len(bounds))]
}

// randomWindows favours the hours at which clocks change, windows that touch, and full weeks.
func randomWindows(random *rand.Rand) []schedule.Window {
	pick := func() schedule.TimeOfDay {
		if random.IntN(3) == 0 {
			return schedule.TimeOfDay(random.IntN(24*60) * 60)
		}
		return schedule.TimeOfDay((23*3600 + random.IntN(20)*900) % 86400)
	}
	var list []schedule.Window
	for range random.IntN(5) {
		w := schedule.Window{Days: schedule.Daily, On: pick(), Off: pick()}
		if random.IntN(2) == 0 {
			w.Days = schedule.Days(random.IntN(128))
		}
		switch random.IntN(8) {
		case 0:
			w.On, w.Off = 0, schedule.EndOfDay
		case 1:
			w.Off = schedule.EndOfDay
		case 2:
			list = append(list, schedule.Window{Days: w.Days, On: w.Off, Off: w.On})
		}
		list = append(list, w)
	}
	return slices.DeleteFunc(list, func(w schedule.Window) bool { return w.Validate() != nil })
}

func randomCalendar(random *rand.Rand, around schedule.Date) map[schedule.Date]time.Weekday {
	days := map[schedule.Date]time.Weekday{}
	for range 1 + random.IntN(3) {
		first, as := around+schedule.Date(random.IntN(24)-12), max(dayOff, time.Weekday(random.IntN(14)-7))
		for i := range schedule.Date(1 + random.IntN(2)*random.IntN(12)) {
			days[first+i] = as
		}
	}
	return days
}

func TestAgainstMinuteByMinuteModel(t *testing.T) {
	for name, dates := range oddDates {
		for _, text := range dates {
			t.Run(name+"/"+text, func(t *testing.T) {
				zone, date := must(schedule.LoadZone(name)), must(schedule.ParseDate(text))
				middle := instant(text + "T00:00:00Z")
				minutes := watchClock(zone, middle.AddDate(0, 0, -13), middle.AddDate(0, 0, 13))
				checkDates(t, zone, minutes)
				random := rand.New(rand.NewPCG(uint64(date), uint64(len(name))))
				for round := range 42 {
					tt := schedule.Timetable{Windows: randomWindows(random), Zone: zone}
					var exceptions map[schedule.Date]time.Weekday
					if round%2 == 1 {
						exceptions = randomCalendar(random, date)
						tt.Exceptions = &calendar{days: exceptions}
					}
					if round >= 26 {
						tt.Windows = randomDating(random, tt.Windows, date, 12)
					}
					// The attendant misses windows that opened before the first day.
					const settled = 24 * 60
					checkTimetable(t, tt, minutes[settled:], attend(minutes, tt.Windows, exceptions)[settled:], random)
				}
			})
		}
	}
}

// Over years, the search leaps between the dates on which something turns.
func TestLeapsMissNoDatedWindow(t *testing.T) {
	first := must(schedule.ParseDate("2026-12-01"))
	const days = 800
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 300 {
		var list []schedule.Window
		for range 1 + random.IntN(3) {
			list = append(list, schedule.Window{Days: schedule.Daily, Off: schedule.EndOfDay})
			if random.IntN(2) == 0 {
				list[len(list)-1].Days = 1 << random.IntN(7)
			}
		}
		exceptions := randomCalendar(random, first+schedule.Date(random.IntN(days)))
		tt := schedule.Timetable{Windows: randomDating(random, list, first+days/2, days/2), Zone: time.UTC, Exceptions: &calendar{days: exceptions}}
		var want []schedule.Edge
		var was bool
		for date := first - 1; date < first+days; date++ {
			midnight := date.At(0, time.UTC)
			day, excepted := exceptions[date]
			if !excepted {
				day = midnight.Weekday()
			}
			on := slices.ContainsFunc(list, func(w schedule.Window) bool { return isDue(w, list, midnight, day) })
			if on != was && date >= first {
				want = append(want, schedule.Edge{At: midnight, On: on})
			}
			was = on
		}
		if got := slices.Collect(tt.Edges(first.At(0, time.UTC), (first+days).At(0, time.UTC))); !slices.Equal(got, want) {
			t.Fatalf("round %d, %v %v: edges\n got %v\nwant %v", round, list, exceptions, got, want)
		}
	}
}

func checkDates(t *testing.T, zone *time.Location, minutes []minute) {
	for _, m := range minutes {
		if got := schedule.DateOf(m.at, zone); got.String() != m.at.Format(time.DateOnly) {
			t.Fatalf("DateOf(%v) = %v", m.at, got)
		}
		for _, reading := range m.reached {
			if date, clock := dateAndTime(reading); !date.At(clock, zone).Equal(m.at) {
				t.Fatalf("%v at %v = %v; want %v", date, clock, date.At(clock, zone), m.at)
			}
		}
	}
}

func checkTimetable(t *testing.T, tt schedule.Timetable, minutes []minute, open [][]opened, random *rand.Rand) {
	var edges []schedule.Edge
	for i := 1; i < len(minutes); i++ {
		if on := len(open[i]) > 0; on != (len(open[i-1]) > 0) {
			edges = append(edges, schedule.Edge{At: minutes[i].at, On: on})
		}
	}
	end := minutes[len(minutes)-1].at.Add(time.Minute)
	if got := slices.Collect(tt.Edges(minutes[1].at, end)); !slices.Equal(got, edges) {
		t.Fatalf("%v %v: edges\n got %v\nwant %v", tt.Windows, tt.Exceptions, got, edges)
	}
	for i := 0; i < len(minutes); i += 1 + random.IntN(30) {
		at := minutes[i].at.Add(time.Duration(random.Int64N(2) * random.Int64N(int64(time.Minute))))
		for len(edges) > 0 && !edges[0].At.After(at) {
			edges = edges[1:]
		}
		on, until := tt.At(at)
		untilFits := until.IsZero() || !until.Before(end)
		if len(edges) > 0 {
			untilFits = until.Equal(edges[0].At)
		}
		if on != (len(open[i]) > 0) || !untilFits {
			t.Fatalf("%v %v: At(%v) = %v, %v; open %v, edges to come %v", tt.Windows, tt.Exceptions, at, on, until, open[i], edges)
		}
		if w, started, ok := tt.WindowAt(at); ok != on || ok && !slices.Contains(open[i], opened{w, started}) {
			t.Fatalf("%v %v: WindowAt(%v) = %v, %v, %v; open %v", tt.Windows, tt.Exceptions, at, w, started, ok, open[i])
		}
	}
}
