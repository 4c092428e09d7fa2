package catalog

import (
	"testing"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
)

// A restore gives a new id to a plug whose own was taken, and a sheet repeats every profile.
func TestRepeatingAProfileMovesNoDevice(t *testing.T) {
	profiles, err := devices.LoadProfiles("tapwheel/site", nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		before devices.Address
		want   string
	}{
		{devices.Address{Profile: devices.Native, Topic: "lobby"}, "lobby"},
		{devices.Address{Profile: "tasmota", Topic: "lobby"}, "lobby-2"},
	} {
		request := api.SetDevice{Device: "lobby-2", Details: devices.Patch{devices.KeyProfile: string(devices.Native)}}
		got, err := address(request, profiles, c.before, devices.Address{Profile: devices.Native, Topic: c.before.Topic})
		if err != nil || got.Topic != c.want {
			t.Errorf("from %v: got %v and %v, want the topic %s", c.before, got, err, c.want)
		}
	}
}
