package broker

import (
	"slices"
	"strings"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
)

// serverAPI is the server's own subjects, which an MQTT topic can spell. $MQTT
// is not among them: the server refuses subscriptions there itself, and denying
// them here would also stop QoS 1 deliveries.
var serverAPI = []string{"$JS/#", "$JSC/#", "$SYS/#", "$NRG/#", "_INBOX/#"}

// Access is what a login may do, as lists of MQTT filters. A denial beats any grant.
type Access struct{ Write, DenyWrite, Read, DenyRead []string }

// Access gives the rules that this broker applies to a login, for another broker to apply too.
func (l Login) Access(topics api.Topics, profiles []*devices.Profile) Access {
	return l.access(topics, func() Access { return sharedAccess(profiles) })
}

func (l Login) permissions(topics api.Topics, shared func() Access) *server.Permissions {
	a := l.access(topics, shared)
	return &server.Permissions{
		Publish:   &server.SubjectPermission{Allow: subjects(a.Write), Deny: subjects(a.DenyWrite, serverAPI, []string{"$MQTT/#"})},
		Subscribe: &server.SubjectPermission{Allow: subjects(a.Read), Deny: subjects(a.DenyRead, serverAPI)},
	}
}

// access says what a login may do. shared gives what a shared one may, which is slow to work out.
func (l Login) access(topics api.Topics, shared func() Access) Access {
	if l.Role != RoleBackEnd {
		topics = anyGateway
	}
	var (
		requests = []string{topics.Request("#")}
		answers  = []string{topics.Reply(), topics.Status(), topics.Events(), topics.Changes(), topics.DeviceStatus("+")}
		commands = []string{topics.Device("+") + "/command"}
		reports  = []string{topics.Device("+") + "/state", topics.Device("+") + "/online"}
	)
	// Home Assistant publishes its birth and will under its prefix.
	var discovery, birth []string
	if l.DiscoveryPrefix != "" {
		discovery, birth = []string{l.DiscoveryPrefix + "/#"}, []string{l.DiscoveryPrefix + "/status"}
	}
	if l.Role == RoleBackEnd {
		return Access{
			Write: slices.Concat(requests, birth),
			Read:  slices.Concat(answers, discovery, []string{string(topics) + "/#"}), DenyRead: slices.Concat(requests, commands, reports),
		}
	}
	a := Access{Write: slices.Clone(l.Topics), Read: slices.Clone(l.Topics)}
	switch {
	case l.Shared():
		a = shared()
	case l.Device != "":
		own := topics.Device(l.Device)
		a.Write, a.Read = append(a.Write, own+"/state", own+"/online"), append(a.Read, own+"/command")
	}
	return Access{
		Write: a.Write, DenyWrite: slices.Concat(a.DenyWrite, requests, answers, commands, discovery),
		Read: a.Read, DenyRead: slices.Concat(a.DenyRead, requests, answers, reports, discovery),
	}
}

// subjects spells lists of MQTT filters as one of nats-server's. It is never
// nil, which as a list of grants would allow everything.
func subjects(lists ...[]string) []string {
	all := []string{}
	for _, filter := range slices.Concat(lists...) {
		all = append(all, subject(filter))
		if parent, ok := strings.CutSuffix(filter, "/#"); ok {
			all = append(all, subject(parent)) // in MQTT, a/# covers a
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// subject spells an MQTT topic or filter as nats-server does.
func subject(filter string) string {
	levels := strings.Split(filter, "/")
	for i, level := range levels {
		switch level {
		case "":
			levels[i] = "/"
		case "+":
			levels[i] = "*"
		case "#":
			levels[i] = ">"
		default:
			levels[i] = strings.ReplaceAll(level, ".", "//")
		}
	}
	return strings.Join(levels, ".")
}
