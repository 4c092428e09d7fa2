package gateway_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
)

func TestBurstGoesAtOnceAndItsRetriesInAWindow(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	play(s, "")
	request := api.Request{Verb: api.VerbSchedule}
	for i := range 2000 {
		id := fmt.Sprint("d", i)
		s.deaf[id] = 2
		request.Changes = append(request.Changes, api.SetSchedule{Device: devices.ID(id), Schedule: schedule.Schedule{Enabled: true}})
	}
	s.core.Submit(request, func(api.Reply) {})
	s.settle()
	start := s.now.Wall
	if len(s.log) != 2000 || s.retained["devices/d0/status"] != "" {
		t.Fatalf("%d commands went at once, and the status %q", len(s.log), s.retained["devices/d0/status"])
	}
	for _, step := range []struct {
		at       time.Duration
		commands int
	}{
		{2 * time.Second, 2000 + 512}, // nobody answers, so the window stays shut for a while
		{2250 * time.Millisecond, 2000 + 1024},
		{3 * time.Second, 4000},
		{6 * time.Second, 4000 + 512},
		{7 * time.Second, 6000},
	} {
		if s.runUntil(start.Add(step.at)); len(s.log) != step.commands {
			t.Errorf("after %s: %d commands, want %d", step.at, len(s.log), step.commands)
		}
	}
	if census := s.gateway.Stats().Devices; census.Unconfirmed != 0 || s.retained["devices/d0/status"] == "" {
		t.Errorf("got %+v", census)
	}
}
