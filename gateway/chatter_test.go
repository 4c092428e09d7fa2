package gateway_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/store"
)

func init() {
	// count-commands: from here on they are not listed
	steps["count-commands"] = func(s *site, _ []string) { s.commands = map[string]int{} }
}

// chatteringSite has one Zigbee plug, which has been confirmed on for an hour.
func chatteringSite(t *testing.T) *site {
	s := newSite(t)
	play(s, `
		request device {"device":"a","profile":"zigbee2mqtt","topic":"z/a"}
		hear z/a/availability online retained
		schedule a daily 05:00-18:00
		→ Mon 06:00 z/a/set {"state":"on"}
		→ Mon 06:00 z/a/get {"state":""}
		hear z/a {"state":"ON"}
		at Mon 07:00`)
	return s
}

// chatter says two payloads in turn, and counts the commits and the entries of history that follow.
func (s *site) chatter(topic string, payloads [2]string, gap, length time.Duration) (commits, entries int) {
	for i := range int(length / gap) {
		s.core.Receive(gateway.Message{Topic: topic, Payload: []byte(payloads[i%2])})
		for end := s.now.Wall.Add(gap); s.now.Wall.Before(end); {
			for s.work() || s.publish() {
				continue
			}
			if s.commit() {
				commits++
				continue
			}
			step := min(end.Sub(s.now.Wall), s.core.UntilWork())
			s.now.Wall, s.now.Elapsed = s.now.Wall.Add(step), s.now.Elapsed+step
			s.core.SetTime(s.now)
		}
	}
	s.flush()
	return commits, len(must(s.gateway.History(store.HistoryQuery{Limit: store.MaxHistory})))
}

func (s *site) isFlapping() bool {
	return slices.ContainsFunc(s.gateway.Status().Alerts, func(a api.Alert) bool { return a.Kind == api.AlertFlapping })
}

var flips = [2]string{`{"state":"OFF"}`, `{"state":"ON"}`}

func TestChatterRaisesAnAlertAndWritesLittle(t *testing.T) {
	t.Parallel()
	drops := [2]string{"offline", "online"}
	for name, c := range map[string]struct {
		topic    string
		payloads [2]string
		gap      time.Duration
		locked   bool
	}{
		"relay":        {"z/a", flips, time.Second / 2, false},
		"slow relay":   {"z/a", flips, 10 * time.Second, false},
		"locked relay": {"z/a", flips, time.Second / 2, true},
		"connection":   {"z/a/availability", drops, 6 * time.Second, false},
		"bridge":       {"z/bridge/state", drops, 6 * time.Second, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := chatteringSite(t)
			s.request(api.VerbLock, fmt.Sprintf(`{"device":"a","locked":%t}`, c.locked))
			s.settle()
			commits, entries := s.chatter(c.topic, c.payloads, c.gap, 20*time.Minute)
			if commits > 60 || entries > 40 || !s.isFlapping() {
				t.Errorf("%d commits, %d entries, alerts %v", commits, entries, s.gateway.Status().Alerts)
			}
			s.runUntil(s.now.Wall.Add(11 * time.Minute))
			for _, alert := range s.gateway.Status().Alerts {
				if alert.Kind == api.AlertFlapping || alert.Kind == api.AlertOffline {
					t.Errorf("%s stands after the chatter", nameOf(alert))
				}
			}
		})
	}
}

func TestChatterKeepsAPressedOffHold(t *testing.T) {
	t.Parallel()
	s := chatteringSite(t)
	s.chatter("z/a", flips, time.Second/2, time.Minute)
	s.kill()
	s.start()
	s.settle()
	s.core.Receive(gateway.Message{Topic: "z/a/availability", Payload: []byte("online"), Retained: true})
	says := func(payload, want string) {
		t.Helper()
		s.core.Receive(gateway.Message{Topic: "z/a", Payload: []byte(payload)})
		status, _ := s.core.DeviceStatus("a")
		if got := fmt.Sprint(status.Wanted, " ", status.Reason); got != want {
			t.Errorf("wanted %s, not %s", got, want)
		}
	}
	says(flips[0], "off button")
	s.runUntil(s.now.Wall.Add(time.Hour))
	says(flips[1], "on schedule")
}
