package gateway_test

import (
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/devices"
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
	// With OTHER, it has channels, which listen on OTHER/{topic}/{channel}
	steps["profiles"] = func(s *site, a []string) {
		specs := map[string]devices.Spec{}
		for _, text := range a {
			part, up := strings.Split(text, ":"), []string{"up/{topic}"}
			spec := devices.Spec{CommandTopic: part[1] + "/{topic}", On: "on", Off: "off", Reads: map[string]devices.ReadSpec{
				"state":  {Topics: up, Keys: []string{"state"}, On: devices.Words{"on"}, Off: devices.Words{"off"}},
				"energy": {Topics: up, Keys: []string{"energy"}, Unit: part[2]},
				"burnt":  {Topics: up, Keys: []string{"state"}, Fault: devices.Words{"burnt"}},
			}}
			if len(part) > 3 {
				spec.Channels = &devices.ChannelsSpec{Count: 2, CommandTopic: part[3] + "/{topic}/{channel}"}
			}
			specs[part[0]] = spec
		}
		s.settings.Profiles = must(devices.LoadProfiles(prefix, specs))
	}
	// reload-stagger DURATION, of the default circuit
	steps["reload-stagger"] = func(s *site, a []string) {
		s.settings.Staggers = map[devices.CircuitName]time.Duration{"default": must(time.ParseDuration(a[0]))}
		s.reload()
	}
}

func (s *site) reload() {
	if err := s.core.Reconfigure(s.settings); err != nil {
		cause, _, _ := strings.Cut(err.Error(), ";")
		s.note("refused: %s", cause)
	}
}
