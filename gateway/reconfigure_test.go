package gateway_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/BurntSushi/toml"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/store"
)

func init() {
	// gateway-id ID, while the gateway is down
	steps["gateway-id"] = func(s *site, a []string) {
		s.settings.ID = a[0]
		s.settings.Profiles = must(devices.LoadProfiles(string(s.settings.Topics()), nil))
	}
	// reload-profiles, then as for profiles
	steps["reload-profiles"] = func(s *site, a []string) {
		steps["profiles"](s, a)
		s.reload()
	}
	// profiles NAME:LEVEL:UNIT[:OTHER]...: each listens on LEVEL/{topic}, reports on up/{topic}, and counts energy in UNIT.
	// With OTHER, it has channels, which listen on OTHER/{topic}/{channel}. Either may be a whole topic
	steps["profiles"] = func(s *site, a []string) {
		specs := map[string]devices.Spec{}
		for _, text := range a {
			part, up := strings.Split(text, ":"), []string{"up/{topic}"}
			spec := devices.Spec{CommandTopic: whole(part[1], "/{topic}"), On: "on", Off: "off", Reads: map[string]devices.ReadSpec{
				"state":  {Topics: up, Keys: []string{"state"}, On: devices.Words{"on"}, Off: devices.Words{"off"}},
				"energy": {Topics: up, Keys: []string{"energy"}, Unit: part[2]},
				"burnt":  {Topics: up, Keys: []string{"state"}, Fault: devices.Words{"burnt"}},
			}}
			if len(part) > 3 {
				spec.Channels = &devices.ChannelsSpec{Count: 2, CommandTopic: whole(part[3], "/{topic}/{channel}")}
			}
			specs[part[0]] = spec
		}
		s.settings.Profiles = must(devices.LoadProfiles(prefix, specs))
	}
	// reload-tasmota NAME COMMAND_TOPIC: the one profile of the site's own extends Tasmota's
	steps["reload-tasmota"] = func(s *site, a []string) {
		var spec devices.Spec
		must(toml.Decode(fmt.Sprintf("extends = 'tasmota'\ncommand_topic = '%s'", a[1]), &spec))
		s.settings.Profiles = must(devices.LoadProfiles(prefix, map[string]devices.Spec{a[0]: spec}))
		s.reload()
	}
	// reload-stagger DURATION, of the default circuit
	steps["reload-stagger"] = func(s *site, a []string) {
		s.settings.Staggers = map[devices.CircuitName]time.Duration{"default": must(time.ParseDuration(a[0]))}
		s.reload()
	}
}

func whole(start, rest string) string {
	if strings.Contains(start, "{topic}") {
		return start
	}
	return start + rest
}

func (s *site) reload() {
	if err := s.core.Reconfigure(s.settings); err != nil {
		cause, _, _ := strings.Cut(err.Error(), ";")
		s.note("refused: %s", cause)
	}
}

func TestWhatIsStoredUnderAChannelsNumberReachesItsTopic(t *testing.T) {
	s := newSite(t)
	db := must(store.Open(s.dir))
	must(0, db.Commit(&store.Batch{
		Releases: map[string]*store.Release{"cmnd/r/POWER#2": {Device: "r", Address: devices.Address{Profile: "tasmota", Topic: "r", Channel: 2}}},
		Vacated: map[string]*store.Vacated{"cmnd/v/POWER#2": {Overrides: store.OverridesOf([]store.Override{
			{State: devices.Off, From: time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC), Until: time.Date(2026, 9, 9, 0, 0, 0, 0, time.UTC)},
		})}},
	}))
	must(0, db.Close())
	play(s, `
		hear stat/r/POWER2 OFF
		→ Mon 06:00 cmnd/r/POWER2 off
		→ Mon 06:00 cmnd/r/POWER2
		kill
		start
		request device {"device":"v","profile":"tasmota","topic":"v","channel":2}
		→ Mon 06:00 cmnd/v/POWER2 off
		→ Mon 06:00 cmnd/v/POWER2`)
}
