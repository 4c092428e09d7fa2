package devices

import (
	"slices"
	"testing"
)

func builtInTwins(t testing.TB) (twins Aliases) {
	profiles, err := LoadProfiles("tapwheel/site", nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, p := range profiles {
		twins.Relate(name, []Edition{{"tapwheel/site", p.Spec}}, false)
	}
	return twins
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

func BenchmarkAliases(b *testing.B) {
	twins := builtInTwins(b)
	for b.Loop() {
		twins.Of("cmnd/lobby-1/POWER")
	}
}
