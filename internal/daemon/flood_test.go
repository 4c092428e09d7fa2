package daemon

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway"
)

func TestFloodLosesNoFaultNoLastMessageAndNothingOfOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		profiles, err := devices.LoadProfiles("tapwheel/site", nil)
		if err != nil {
			t.Fatal(err)
		}
		passed := make(chan string, 10_000)
		gate := &floodGate{profiles: func() devices.Profiles { return profiles }, pass: func(m gateway.Message) {
			plug, _, _ := strings.Cut(m.Topic, "/")
			passed <- plug + " " + string(m.Payload)
		}}
		say := func(plug, payload string) {
			gate.receive(gateway.Message{Topic: plug + "/status/switch:0", Payload: []byte(payload)})
		}
		flood := func(format string) {
			for i := range 1000 {
				say("loud", fmt.Sprintf(format, i))
			}
		}
		const power, fault = `{"apower":%d}`, `{"apower":%d,"errors":["overtemp"]}`
		flood(power)
		say("quiet", `{"output":false}`)
		flood(fault)
		flood(power)
		time.Sleep(floodWindow)
		synctest.Wait()
		say("loud", `{"output":true}`)
		say("loud", `{"output":false}`)
		close(passed)

		var got []string
		for m := range passed {
			got = append(got, m)
		}
		want := []string{
			`loud {"apower":999}`, `quiet {"output":false}`, "loud " + fmt.Sprintf(fault, 0), `loud {"apower":999}`,
			`loud {"output":true}`, `loud {"output":false}`,
		}
		if got = got[floodAllowance:]; !slices.Equal(got, want) {
			t.Errorf("got %d messages: %.60q", len(got), got[:min(len(got), 8)])
		}
	})
}

func TestFloodOnASharedTopicIsThinnedForEachSender(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		profiles, err := devices.LoadProfiles("tapwheel/site", map[string]devices.Spec{"acme": {
			CommandTopic: "acme/{topic}/down", On: "1", Off: "0", SenderKeys: devices.Words{"sn"},
			Reads: map[string]devices.ReadSpec{"state": {Topics: []string{"acme/up"}, Keys: []string{"is"}, On: []string{"on"}, Off: []string{"off"}, Fault: []string{"dry"}}},
		}})
		if err != nil {
			t.Fatal(err)
		}
		passed := map[string]int{}
		gate := &floodGate{profiles: func() devices.Profiles { return profiles }, pass: func(m gateway.Message) { passed[string(m.Payload)]++ }}
		say := func(sender any, is string, times int) string {
			payload := fmt.Sprintf(`{"sn":"%v","is":%q}`, sender, is)
			for range times {
				gate.receive(gateway.Message{Topic: "acme/up", Payload: []byte(payload)})
			}
			return payload
		}
		var wanted []string
		for _, loud := range []string{"a", "b"} {
			say(loud, "on", 1000)
			wanted = append(wanted, say(loud, "dry", 1), say(loud, "off", 1000))
		}
		for quiet := range 500 {
			wanted = append(wanted, say(quiet, "on", 1))
		}
		gate.release()
		for _, payload := range wanted {
			if passed[payload] != 1 {
				t.Fatalf("%s passed %d times", payload, passed[payload])
			}
		}
		time.Sleep(floodWindow)
	})
}
