package gateway_test

import (
	"fmt"
	"strconv"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
)

func init() {
	// limit CIRCUIT WATTS, by a reload; 0 is none
	steps["limit"] = func(s *site, a []string) {
		name := devices.CircuitName(a[0])
		s.settings.Staggers = map[devices.CircuitName]time.Duration{name: devices.DefaultStagger}
		s.settings.MaxWatts = map[devices.CircuitName]int{}
		if watts := must(strconv.Atoi(a[1])); watts > 0 {
			s.settings.MaxWatts[name] = watts
		}
		s.reload()
	}
	// heaters WATTS WARMUP DEVICE...: in group g, on circuit east; - is no warmup
	steps["heaters"] = func(s *site, a []string) {
		if a[1] == "-" {
			a[1] = ""
		}
		for _, id := range a[2:] {
			s.request("device", fmt.Sprintf(`{"device":%q,"group":"g","circuit":"east","watts":%s,"warmup":%q}`, id, a[0], a[1]))
		}
	}
	// hours [DAYS ON-OFF]... ["key":value]...: of group g
	steps["hours"] = func(s *site, a []string) { s.request("schedule", scheduleJSON("group", append([]string{"g"}, a...))) }
	// draws DEVICE WATTS
	steps["draws"] = func(s *site, a []string) {
		s.say(a[0], "state", `{"state":"on","power_w":`+a[1]+`}`, false)
	}
	// warmups DEVICE DATE DAYS
	steps["warmups"] = func(s *site, a []string) {
		warmups, _ := s.gateway.Warmups(devices.ID(a[0]), must(schedule.ParseDate(a[1])), must(strconv.Atoi(a[2])))
		for _, w := range warmups {
			s.note("%s to %s, late %v", s.clockText(w.Start), s.clockText(w.Hot), w.Late)
		}
	}
}
