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
		gate := &floodGate{faultTest: profiles.FaultTest, pass: func(m gateway.Message) {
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
