package devices

import (
	"slices"
	"testing"

	"github.com/BurntSushi/toml"
)

func builtInTwins(t testing.TB) Aliases {
	profiles, err := LoadProfiles("tapwheel/site", nil)
	if err != nil {
		t.Fatal(err)
	}
	return profiles.Twins()
}

func TestAChannelsPlugAndItsOwnTopicAreAliases(t *testing.T) {
	twins := builtInTwins(t)
	for name, want := range map[string][]string{
		"cmnd/t/POWER":                    {"cmnd/t/POWER1"},
		"cmnd/t/POWER2":                   {"cmnd/t/POWER#2"},
		"shellies/s/relay/0/command#2":    {"shellies/s/relay/1/command"},
		"shellies/s/relay/0/command":      nil,
		"zigbee2mqtt/z/set":               nil,
		"tapwheel/site/devices/a/command": nil,
	} {
		if got := twins.Of(name); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestEveryWayToARelayGivesOneNameAndNoOtherRelays(t *testing.T) {
	var file struct{ Profiles map[string]Spec }
	if _, err := toml.Decode(`
		profiles.first = {extends = "tasmota", command_topic = "cmnd/{topic}/POWER1"}
		profiles.second = {extends = "tasmota", command_topic = "cmnd/{topic}/POWER2"}
		profiles.moved = {extends = "tasmota", command_topic = "other/{topic}/POWER"}`, &file); err != nil {
		t.Fatal(err)
	}
	profiles, err := LoadProfiles("tapwheel/site", file.Profiles)
	if err != nil {
		t.Fatal(err)
	}
	twins := profiles.Twins()
	for want, ways := range map[string][]Address{
		"cmnd/t/POWER":  {{Profile: "tasmota"}, {Profile: "tasmota", Channel: 1}, {Profile: "first"}, {Profile: "second", Channel: 1}},
		"cmnd/t/POWER2": {{Profile: "tasmota", Channel: 2}, {Profile: "second"}, {Profile: "moved", Channel: 2}},
		"other/t/POWER": {{Profile: "moved"}},
		"t/set#2":       {{Profile: "zigbee2mqtt", Channel: 2}},
	} {
		for _, a := range ways {
			if got := twins.Usual(profiles.For(a).Plug("t")); got != want {
				t.Errorf("%+v: got %q, want %q", a, got, want)
			}
		}
	}
}

func BenchmarkUsual(b *testing.B) {
	twins := builtInTwins(b)
	for b.Loop() {
		twins.Usual("cmnd/lobby-1/POWER")
	}
}

func BenchmarkAliases(b *testing.B) {
	twins := builtInTwins(b)
	for b.Loop() {
		twins.Of("cmnd/lobby-1/POWER")
	}
}
