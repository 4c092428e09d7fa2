package gateway_test

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/store"
)

func init() {
	// group NAME, then as for schedule
	steps["group"] = func(s *site, a []string) { s.request(api.VerbSchedule, scheduleJSON("group", a)) }
	// site-calendars NAME, while the gateway is down
	steps["site-calendars"] = func(s *site, a []string) { s.settings.Calendars = []schedule.CalendarName{schedule.CalendarName(a[0])} }
	// history DEVICE
	steps["history"] = func(s *site, a []string) {
		for _, e := range must(s.gateway.History(store.HistoryQuery{Device: devices.ID(a[0]), Limit: 100})) {
			state := strings.TrimSuffix(e.State.String(), "none")
			s.note("%s", strings.Join(strings.Fields(fmt.Sprintln(s.clockText(e.At), e.Kind, state, e.Reason, e.Source, e.Detail)), " "))
		}
	}
	// report FROM TO
	steps["report"] = func(s *site, a []string) {
		for _, d := range s.report(a[0], a[1]).Devices {
			s.note("%s %s", d.Device, useText(d.Use))
		}
	}
}

func useText(u api.Use) string {
	return fmt.Sprintf("on=%v off=%v unknown=%v metered=%s estimated=%s",
		u.HoursOn, u.HoursOff, u.HoursUnknown, must(json.Marshal(u.Metered)), must(json.Marshal(u.Estimated)))
}

func (s *site) flush() {
	s.gateway.Flush()
	s.settle()
}

func (s *site) report(first, last string) api.Usage {
	from, to := must(schedule.ParseDate(first)), must(schedule.ParseDate(last))
	return must(s.gateway.Usage(from, to))
}
