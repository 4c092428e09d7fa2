package gateway_test

import (
	"fmt"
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
	for i, republish := range []func(){s.core.RequestLinkUp, func() { s.kill(); s.start() }} {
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
		if len(statuses) != count || !strings.Contains(statuses[0], `"`+id+`"`) || !strings.Contains(statuses[0], `"reason":"lock"`) {
			t.Errorf("round %d: %d statuses, starting with %s", i, len(statuses), statuses[:min(1, len(statuses))])
		}
	}
}

func TestReadingsAloneArePublishedOnceInTheirPeriod(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.settings.ReadingsEvery = time.Hour
	play(s, `
		request device {"device":"a","profile":"shelly1","topic":"shellies/a"}
		hear shellies/a/relay/0/power 1500
		hear shellies/a/relay/0/power 3
		at Mon 06:59 status a power_w
		→ power_w=1500
		at Mon 07:00 status a power_w
		→ power_w=3
		hear shellies/a/relay/0/power 900
		status a power_w
		→ power_w=3
		request device {"device":"a","name":"Lobby"}
		status a name power_w
		→ name=Lobby power_w=900`)
}
