package schedule_test

import (
	"fmt"
	"log"
	"time"

	"github.com/tapwheel/tapwheel/schedule"
)

// New York's clocks skip from 02:00 to 03:00 on Sunday 8 March 2026.
func ExampleTimetable_Edges() {
	zone, err := schedule.LoadZone("America/New_York")
	if err != nil {
		log.Fatal(err)
	}
	timetable := schedule.Timetable{
		Windows: []schedule.Window{{Days: schedule.Daily, On: 2*3600 + 30*60, Off: 18 * 3600}},
		Zone:    zone,
	}
	saturday := time.Date(2026, 3, 7, 0, 0, 0, 0, zone)
	for edge := range timetable.Edges(saturday, saturday.AddDate(0, 0, 2)) {
		fmt.Println(edge.At.Format("Mon 15:04 MST"), edge.On)
	}
	// Output:
	// Sat 02:30 EST true
	// Sat 18:00 EST false
	// Sun 03:00 EDT true
	// Sun 18:00 EDT false
}

func ExampleParseDays() {
	for _, text := range []string{"0111110", "周一至周五", "Sat, Sunday", "1-5"} {
		days, err := schedule.ParseDays(text)
		if err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Println(days)
	}
	// Output:
	// mon-fri
	// mon-fri
	// sat-sun
	// "1-5": day numbers are ambiguous, as a week may start on Sunday or Monday; write names such as "mon-fri", "sat,sun" or "daily"
}
