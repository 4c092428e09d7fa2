package broker

import (
	"slices"
	"strings"

	"github.com/nats-io/nats-server/v2/server"
)

// serverAPI is the server's own subjects, which an MQTT topic can spell. $MQTT
// is not among them: the server refuses subscriptions there itself, and denying
// them here would also stop QoS 1 deliveries.
var serverAPI = []string{"$JS/#", "$JSC/#", "$SYS/#", "$NRG/#", "_INBOX/#"}

// permissions says what a login may do. A denial beats any grant.
func (l Login) permissions(prefix string) *server.Permissions {
	var (
		requests = []string{prefix + "/request/#"}
		answers  = []string{prefix + "/reply", prefix + "/status", prefix + "/events", prefix + "/devices/+/status"}
		commands = []string{prefix + "/devices/+/command"}
		reports  = []string{prefix + "/devices/+/state", prefix + "/devices/+/online"}
	)
	// Home Assistant publishes its birth and will under its prefix.
	var discovery, birth []string
	if l.DiscoveryPrefix != "" {
		discovery, birth = []string{l.DiscoveryPrefix + "/#"}, []string{l.DiscoveryPrefix + "/status"}
	}
	if l.Role == RoleBackEnd {
		return &server.Permissions{
			Publish:   &server.SubjectPermission{Allow: subjects(requests, birth)},
			Subscribe: &server.SubjectPermission{Allow: subjects([]string{prefix + "/#"}, discovery), Deny: subjects(requests, commands, reports)},
		}
	}
	write, read := slices.Clone(l.Topics), slices.Clone(l.Topics)
	switch {
	case l.Device != "":
		own := prefix + "/devices/" + string(l.Device)
		write, read = append(write, own+"/state", own+"/online"), append(read, own+"/command")
	case len(l.Topics) == 0:
		write, read = []string{"#"}, []string{"#"}
	}
	return &server.Permissions{
		Publish:   &server.SubjectPermission{Allow: subjects(write), Deny: subjects(requests, answers, commands, discovery, serverAPI, []string{"$MQTT/#"})},
		Subscribe: &server.SubjectPermission{Allow: subjects(read), Deny: subjects(requests, answers, reports, discovery, serverAPI)},
	}
}

// subjects spells MQTT filters as nats-server does.
func subjects(lists ...[]string) (all []string) {
	for _, filter := range slices.Concat(lists...) {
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
		subject := strings.Join(levels, ".")
		all = append(all, subject)
		if parent, ok := strings.CutSuffix(subject, ".>"); ok {
			all = append(all, parent) // in MQTT, a/# covers a
		}
	}
	return all
}
