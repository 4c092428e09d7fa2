package schedule_test

import (
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/schedule"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// windows reads "mon-fri 07:00-18:00; sat 22:00-02:00".
func windows(text string) []schedule.Window {
	var list []schedule.Window
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' }) {
		days, times, _ := strings.Cut(strings.TrimSpace(item), " ")
		on, off, _ := strings.Cut(times, "-")
		list = append(list, schedule.Window{
			Days: must(schedule.ParseDays(days)), On: must(schedule.ParseTime(on)), Off: must(schedule.ParseTime(off)),
		})
	}
	return list
}

func timetable(zone, text string) schedule.Timetable {
	return schedule.Timetable{Windows: windows(text), Zone: must(schedule.LoadZone(zone))}
}

func instant(text string) time.Time { return must(time.Parse(time.RFC3339, text)) }

// calendar is a table of exceptions that counts the questions it is asked.
type calendar struct {
	days  map[schedule.Date]time.Weekday
	asked int
}

const dayOff time.Weekday = -1

func (c *calendar) RunsAs(date schedule.Date) (time.Weekday, bool) {
	c.asked++
	if day, ok := c.days[date]; ok {
		return day, day != dayOff
	}
	return date.Weekday(), true
}

func (c *calendar) NextException(from schedule.Date) (next schedule.Date, found bool) {
	c.asked++
	for date := range c.days {
		if date >= from && (!found || date < next) {
			next, found = date, true
		}
	}
	return next, found
}
