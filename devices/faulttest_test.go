package devices_test

import (
	"testing"

	"github.com/tapwheel/tapwheel/devices"
)

func TestFaultTestFindsEverySpelling(t *testing.T) {
	profiles, err := devices.LoadProfiles("tapwheel/site", nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		topic, payload string
		fault          bool
	}{
		{"p/status/switch:0", `{"errors":["OverTemp"]}`, true},
		{"p/status/switch:0", `{"errors":["\u006fvertemp"]}`, true},
		{"p/status/switch:0", `{"name":"overtemp","errors":[]}`, false},
		{"shellies/p/overtemperature", "1", true},
		{"shellies/p/overtemperature", "0", false},
		{"stat/p/WARNING", `{"MaxPowerReached":"2300"}`, true},
		{"tele/p/LWT", "overtemp", false},
	} {
		if got := profiles.FaultTest(c.topic)([]byte(c.payload)); got != c.fault {
			t.Errorf("%s %s: got %v", c.topic, c.payload, got)
		}
	}
}
