package explain

import (
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
)

func TestWarmupAndWaitInWords(t *testing.T) {
	now := time.Date(2026, 9, 14, 6, 30, 0, 0, time.UTC)
	basis := &api.WarmupBasis{Source: api.WarmupLearnt, Seconds: 38 * 60, At: now.AddDate(0, 0, -7)}
	wait := &api.Wait{Circuit: "east", MaxWatts: 5000, Watts: 2000, Used: 4000, Heating: []devices.ID{"a", "b"}, Ahead: 1}
	lines := Why(api.Explanation{At: now, Status: api.DeviceStatus{Reason: devices.ReasonBudget, Next: &api.Edge{}}, Rules: []api.Opinion{
		{Reason: devices.ReasonBudget, Wait: wait}, {Reason: devices.ReasonWarmup, Until: now.Add(30 * time.Minute), Basis: basis},
	}}, Terminal)
	for i, want := range map[int]string{
		0: "it waits for 2000 W on circuit east, where 4000 of 5000 W are in use (a, b); 1 other is ahead of it",
		1: "it is warming up for 07:00; it took 38 minutes last Monday",
		3: "no start is in sight",
	} {
		if got := lines[i].Text.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
