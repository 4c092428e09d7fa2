package setup

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/broker"
	"github.com/tapwheel/tapwheel/internal/config"
)

// acl gives each login on Mosquitto the access that it would have on the embedded broker, or less.
func acl(cfg *config.Config, logins map[string]login) string {
	profiles := slices.Collect(maps.Values(cfg.Profiles))
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(logins)) {
		l := broker.Login{Role: logins[name].Role, Device: logins[name].Device, Topics: logins[name].Topics, DiscoveryPrefix: "homeassistant"}
		if cfg.HomeAssistant != nil {
			l.DiscoveryPrefix = cfg.HomeAssistant.Prefix
		}
		a := l.Access(cfg.Topics(), profiles)
		if name == homeAssistantLogin && l.Role == broker.RoleBackEnd {
			a = controlsOnly(cfg.Topics(), l.DiscoveryPrefix)
		} else if l.Role == broker.RoleBackEnd {
			a.Read = withoutWide(a.Read, a.DenyRead)
		} else if l.Shared() {
			a.Read = withoutWide(a.Read, a.Write)
			a.Write = withoutCommands(a.Write, profiles)
			// The bridge has a login of its own.
			a.DenyWrite, a.DenyRead = append(a.DenyWrite, zigbeeTopics), append(a.DenyRead, zigbeeTopics)
		}
		fmt.Fprintf(&text, "user %s\n%s\n", name, rules(a))
	}
	// Last, so that a stray line after these grants nothing new. # does not cover $SYS, where refused logins show.
	return text.String() + "user " + gatewayLogin + "\ntopic readwrite #\ntopic read $SYS/broker/log/N\n"
}

// controlsOnly is what Home Assistant's entities use, and its birth and will.
func controlsOnly(topics api.Topics, discoveryPrefix string) broker.Access {
	return broker.Access{
		Write: []string{topics.Request(api.VerbOverride), discoveryPrefix + "/status"},
		Read:  []string{topics.Status(), topics.DeviceStatus("+"), discoveryPrefix + "/#"},
	}
}

// rules words access for Mosquitto, whose "deny" stops reading and writing
// alike. Since a plug must read the commands that it may not write, a denial of
// writing is cut down to what a grant would let through. Denials come first.
func rules(a broker.Access) string {
	var deny []string
	for _, denied := range a.DenyWrite {
		if !slices.Contains(a.DenyRead, denied) {
			deny = append(deny, intersections(denied, a.Write)...)
		} else if len(intersections(denied, slices.Concat(a.Write, a.Read))) > 0 {
			deny = append(deny, denied)
		}
	}
	var text strings.Builder
	for _, kind := range []struct {
		word    string
		filters []string
	}{{"deny", deny}, {"write", a.Write}, {"read", a.Read}} {
		for _, filter := range fewest(kind.filters) {
			fmt.Fprintf(&text, "topic %s %s\n", kind.word, filter)
		}
	}
	return text.String()
}

// withoutWide drops the grants that are there only for subscribing widely, and would
// show what is private. Mosquitto grants every subscription, and checks each delivery.
func withoutWide(grants, private []string) []string {
	return slices.DeleteFunc(slices.Clone(grants), func(grant string) bool { return strings.HasSuffix(grant, "/#") && coversAny(grant, private) })
}

// withoutCommands drops the grants that match the commands of an ordinary
// plug, as acme/+/+ does acme/{topic}/do: denying those would make it deaf.
func withoutCommands(grants []string, profiles []*devices.Profile) []string {
	var commands []string
	for _, p := range profiles {
		commands = append(commands, p.CommandTopic(cmp.Or(p.Spec.TopicExample, "plug")))
	}
	return slices.DeleteFunc(slices.Clone(grants), func(grant string) bool { return coversAny(grant, commands) })
}
