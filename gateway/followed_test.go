package gateway_test

import (
	"testing"
	"time"
)

func TestFollowedScheduleHasATimetableInAZoneWithNoName(t *testing.T) {
	s := newSite(t)
	s.settings.Zone = time.Local
	play(s, "schedule a daily 07:00-18:00\n→ Mon 06:00 a off")
	device, _ := s.core.Device("a")
	if timetable, err := device.Followed.Timetable(); err != nil || timetable.Zone != time.Local {
		t.Errorf("got the zone %v and %v", timetable.Zone, err)
	}
}
