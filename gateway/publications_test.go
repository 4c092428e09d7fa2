package gateway_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
)

func TestLockGoesAheadOfARepublish(t *testing.T) {
	t.Parallel()
	const count = 600
	s := newSite(t)
	play(s, "")
	request := api.Request{Verb: api.VerbSchedule}
	for i := range count {
		request.Changes = append(request.Changes, api.SetSchedule{Device: devices.ID(fmt.Sprint("d", i)), Schedule: schedule.Schedule{Enabled: true}})
	}
	s.core.Submit(request, func(api.Reply) {})
	s.settle()
	outage := func() {
		s.core.RequestLinkDown(errors.New("no route to host"))
		for i := range count {
			s.say(fmt.Sprint("d", i), "online", "true", false)
		}
		s.core.RequestLinkUp()
	}
	for i, republish := range []func(){s.core.RequestLinkUp, outage, func() { s.kill(); s.start() }} {
		s.runUntil(s.now.Wall.Add(time.Second))
		republish()
		id := fmt.Sprint("d", count/2+i)
		s.request(api.VerbLock, fmt.Sprintf(`{"device":%q,"locked":true}`, id))
		for s.work() || s.commit() {
			continue
		}
		s.now.Wall, s.now.Elapsed = s.now.Wall.Add(time.Second), s.now.Elapsed+time.Second // past the burst of commands
		s.core.SetTime(s.now)
		var statuses []string
		for s.core.HasPublications() {
			if m, _ := s.core.NextPublication(); strings.Contains(m.Topic, "/devices/") {
				statuses = append(statuses, string(m.Payload))
			}
		}
		at := slices.IndexFunc(statuses, func(status string) bool {
			return strings.Contains(status, `"`+id+`"`) && strings.Contains(status, `"reason":"lock"`)
		})
		if len(statuses) != count || at < 0 || at > i { // earlier rounds' locks may go first
			t.Errorf("round %d: of %d statuses, the lock's is number %d", i, len(statuses), at)
		}
	}
}

func TestReadingsAloneArePublishedOnceInTheirPeriod(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.settings.ReadingsEvery = time.Hour
	play(s, `
		request device {"device":"a","profile":"shelly2","topic":"a"}
		hear a/status/switch:0 {"apower":1500}
		hear a/status/switch:0 {"apower":3}
		at Mon 06:59 status a power_w
		→ power_w=1500
		at Mon 07:00 status a power_w
		→ power_w=3
		hear a/status/switch:0 {"apower":900}
		status a power_w
		→ power_w=3
		request device {"device":"a","name":"Lobby"}
		status a name power_w
		→ name=Lobby power_w=900`)
}

func TestOnlyStatusesOfUnknownDevicesAreCleared(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	play(s, "schedule kept\n→ Mon 06:00 kept off")
	s.retained["devices/lost/status"] = "on"
	s.gateway.FoundStatus("kept")
	s.gateway.FoundStatus("lost")
	s.settle()
	if lost, kept := s.retained["devices/lost/status"], s.retained["devices/kept/status"]; lost != "" || kept == "" {
		t.Errorf("got %q and %q", lost, kept)
	}
}
