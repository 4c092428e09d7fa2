package gateway_test

import (
	"testing"
	"time"
)

func TestFollowedScheduleHasATimetableInAZoneWithNoName(t *testing.T) {
	s := newSite(t)
	s.settings.Zone = time.Local
	play(s, "schedule a daily 07:00-18:00\n→ Mon 06:00 a off")
	followed, _ := s.core.Followed("a")
	if timetable, err := followed.Timetable(); err != nil || timetable.Zone != time.Local {
		t.Errorf("got the zone %v and %v", timetable.Zone, err)
	}
}
