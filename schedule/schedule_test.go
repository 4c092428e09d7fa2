package schedule_test

import (
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/schedule"
)

func TestValidateNamesTheField(t *testing.T) {
	for w, field := range map[schedule.Window]string{
		{On: 0, Off: 60}: "days",
		{Days: schedule.Daily, On: schedule.EndOfDay, Off: 60}:    "on",
		{Days: schedule.Daily, On: -1, Off: 60}:                   "on",
		{Days: schedule.Daily, On: 60, Off: 60}:                   "off",
		{Days: schedule.Daily, On: 0, Off: schedule.EndOfDay + 1}: "off",
	} {
		if problem, ok := errors.AsType[*schedule.WindowError](w.Validate()); !ok || problem.Field != field {
			t.Errorf("%v: got %v; want a problem with %s", w, problem, field)
		}
	}
	for _, w := range windows("daily 00:00-24:00; fri 22:00-00:00; sat 22:00-02:00") {
		if err := w.Validate(); err != nil {
			t.Errorf("%v: %v", w, err)
		}
	}
}

func TestScheduleJSON(t *testing.T) {
	for want, s := range map[string]schedule.Schedule{
		`{"windows":[],"enabled":false,"apply":"now"}`: {Apply: schedule.ApplyNow},
		`{"windows":[{"days":"mon-fri","on":"07:00:15","off":"24:00"}],"timezone":"UTC","enabled":true,"apply":"next_edge"}`: {
			Windows: windows("0111110 7:00:15-24:00"), Timezone: "UTC", Enabled: true, Apply: schedule.ApplyNextEdge,
		},
	} {
		if got := string(must(json.Marshal(s))); got != want {
			t.Errorf("got %s; want %s", got, want)
		}
		var back schedule.Schedule
		if err := json.Unmarshal([]byte(want), &back); err != nil || !back.Equal(&s) {
			t.Errorf("%s reads back as %v, %v", want, back, err)
		}
	}
}

func TestBadTextKeepsTheOldValue(t *testing.T) {
	days := schedule.Daily
	if err := json.Unmarshal([]byte(`"1-5"`), &days); err == nil || days != schedule.Daily {
		t.Errorf("got %v, %v; want daily and an error", days, err)
	}
}

func TestEqualSeesEveryField(t *testing.T) {
	all := []*schedule.Schedule{
		nil, {}, {Timezone: "UTC"}, {Enabled: true}, {Apply: schedule.ApplyNow},
		{Windows: windows("mon 07:00-18:00")}, {Windows: windows("mon 07:00-18:01")},
	}
	for i, a := range all {
		for j, b := range all {
			if got := a.Equal(b); got != (i == j) {
				t.Errorf("%v equals %v: %v", a, b, got)
			}
		}
	}
}

func TestLoadZone(t *testing.T) {
	for _, name := range []string{"UTC", "Etc/GMT+8", "America/Port-au-Prince", "America/Argentina/Buenos_Aires"} {
		if zone, err := schedule.LoadZone(name); err != nil || zone.String() != name {
			t.Errorf("%q = %v, %v", name, zone, err)
		}
	}
	for _, name := range []string{"", "Local", "localtime", "Asia", "Asia/Beijing", "asia/shanghai", "Asia//Shanghai", "+08:00"} {
		if zone, err := schedule.LoadZone(name); err == nil || !strings.Contains(err.Error(), `"Asia/Shanghai"`) {
			t.Errorf("%q = %v, %v; want an error with an example", name, zone, err)
		}
	}
}

func TestConcurrentLoadsShareOneZone(t *testing.T) {
	var loaded [8]*time.Location
	var group sync.WaitGroup
	for i := range loaded {
		group.Go(func() { loaded[i] = must(schedule.LoadZone("Asia/Tokyo")) })
	}
	group.Wait()
	for i, zone := range loaded {
		if zone != loaded[0] {
			t.Errorf("load %d gave its own copy", i)
		}
	}
}
