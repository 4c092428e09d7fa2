package gateway_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
)

func siteWithBackstop(t *testing.T) *site {
	s := newSite(t)
	s.settings.Backstop = devices.DefaultBackstop
	return s
}

func TestZigbeeSettingsFollowWhatAPlugExposes(t *testing.T) {
	exposing := func(name, kind, property string) string {
		return fmt.Sprintf(`{"friendly_name":%q,"definition":{"exposes":[{"type":"switch"},{"type":%q,"property":%q}]}}`, name, kind, property)
	}
	list := strings.Join([]string{
		`{"friendly_name":"Coordinator","definition":null}`, exposing("a", "enum", "power_on_behavior"), exposing("b", "enum", "power_outage_memory"),
		exposing("c", "binary", "power_outage_memory"), exposing("d", "numeric", "power"), `{"friendly_name":"cut`,
	}, ",")
	play(siteWithBackstop(t), `
		request device {"device":"a","profile":"zigbee2mqtt","topic":"z/a"}
		request device {"device":"b","profile":"zigbee2mqtt","topic":"z/b"}
		request device {"device":"c","profile":"zigbee2mqtt","topic":"z/c"}
		request device {"device":"d","profile":"zigbee2mqtt","topic":"z/d"}
		hear z/bridge/devices [`+list+` retained
		→ Mon 06:00 z/a/get {"power_on_behavior":""}
		→ Mon 06:00 z/b/get {"power_outage_memory":""}
		→ Mon 06:00 z/c/get {"power_outage_memory":""}
		hear z/a {"power_on_behavior":"off"}
		hear z/b {"power_outage_memory":"restore"}
		→ Mon 06:00 z/b/set {"power_outage_memory":"off"}
		hear z/c {"power_outage_memory":true}
		→ Mon 06:00 z/c/set {"power_outage_memory":false}
		hear z/b {"power_outage_memory":"off"}
		hear z/c {"power_outage_memory":false}
		at Mon 09:00 status a unprotected
		→ unprotected=no_timer`)
}

func TestATimerIsClearedWhenItsPlugPassesToAProfileWithNone(t *testing.T) {
	play(siteWithBackstop(t), `
		reload-profiles own:o:kWh
		request device {"device":"a","profile":"openbeken","topic":"o/1"}
		schedule a daily 05:00-18:00
		→ Mon 06:00 o/1/set 1
		→ Mon 06:00 o/1/get
		hear o/1/get 1
		→ Mon 06:00 cmnd/o/backlog cancelrepeatingevent 771; addrepeatingeventid 43500 1 771 setchannel 1 0; publishint 1/timer 43500
		at Mon 06:00:01 request device {"device":"a","profile":"own","topic":"1/set"}
		→ Mon 06:00:01 cmnd/o/backlog cancelrepeatingevent 771; publishint 1/timer 0`)
}

func TestATimerIsClearedWhenASecondDeviceWithNoneTakesOver(t *testing.T) {
	play(siteWithBackstop(t), `
		reload-profiles own:other:kWh
		request device {"items":[{"device":"a","profile":"openbeken","topic":"o/1"},{"device":"b","profile":"own","topic":"1/set"}]}
		kill
		profiles own:o:kWh
		start
		schedule a daily 05:00-18:00
		→ Mon 06:00 o/1/set 1
		→ Mon 06:00 o/1/get
		hear o/1/get 1
		→ Mon 06:00 cmnd/o/backlog cancelrepeatingevent 771; addrepeatingeventid 43500 1 771 setchannel 1 0; publishint 1/timer 43500
		request delete {"device":"a"}
		→ Mon 06:00 cmnd/o/backlog cancelrepeatingevent 771; publishint 1/timer 0
		→ Mon 06:00 o/1/set off`)
}

func TestTimersGoAfterABurstAndAreSpreadOut(t *testing.T) {
	const plugs = 300
	s := siteWithBackstop(t)
	play(s, "")
	var items []string
	for n := range plugs {
		items = append(items, fmt.Sprintf(`{"device":"d%d","profile":"openbeken","topic":"o%[1]d/1","group":"g"}`, n))
	}
	s.request(api.VerbDevice, `{"items":[`+strings.Join(items, ",")+`]}`)
	s.request(api.VerbSchedule, `{"group":"g","windows":[{"days":"daily","on":"05:00","off":"18:00"}]}`)
	for s.commit() || s.core.UntilWork() == 0 {
		s.core.Advance()
	}
	// Each plug confirms at once, so its timer is due while other ons still wait.
	for out, ok := s.core.NextCommand(); ok; out, ok = s.core.NextCommand() {
		if plug, isCommand := strings.CutSuffix(out.Topic, "/set"); isCommand {
			s.core.Receive(gateway.Message{Topic: plug + "/get", Payload: out.Payload})
		} else if strings.HasSuffix(out.Topic, "backlog") {
			t.Fatal("a timer went within the burst")
		}
	}
	s.runUntil(s.now.Wall.Add(time.Second))
	atOnce := map[string]int{}
	for _, line := range s.log {
		atOnce[strings.Fields(line)[1]]++
	}
	if len(s.log) != plugs || len(atOnce) < 3 {
		t.Errorf("got %d timers, at %v", len(s.log), atOnce)
	}
}
