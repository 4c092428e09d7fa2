package setup

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Summary says what was done, and what to enter in a plug. It shows the plugs' password, and no other.
func (p *Plan) Summary() string {
	var text strings.Builder
	say := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	c := p.choices
	for _, f := range p.files {
		if f.old != f.text {
			say("Wrote %s", f.path)
		}
	}
	if p.host.Systemctl == nil {
		say("\nNo service was started. Run, or restart:")
		if c.Broker == Mosquitto {
			say("  mosquitto -c %s", filepath.Join(p.host.MosquittoDir, "mosquitto.conf"))
		}
		say("  tapwheel run --config %s", p.host.ConfigFile)
	}
	if len(p.notes) > 0 {
		say("\n%s", strings.Join(p.notes, "\n"))
	}
	if c.Broker == Mosquitto || c.Broker == Embedded {
		password := p.record.Logins[plugsLogin].Password
		others := slices.DeleteFunc(slices.Sorted(maps.Keys(p.record.Logins)), func(name string) bool { return name == plugsLogin })
		say("\nThe passwords of %s are in %s.", strings.Join(others, ", "), p.beside(recordFile))
		say("\nEnter in each plug's MQTT settings:\n  host      %s\n  port      %d\n  user      %s\n  password  %s", c.Address, c.Listen.Port(), plugsLogin, password)
		say("Or, in Tasmota's console:\n  Backlog PowerOnState 0; SetOption0 0; SetOption63 1; SetOption65 1; MqttHost %s; MqttPort %d; MqttUser %s; MqttPassword %s", c.Address, c.Listen.Port(), plugsLogin, password)
	} else {
		say("\nGive each plug a login at %s. Who may publish commands there is for that broker to limit.", p.Config.Local.URL)
	}
	if p.ConsoleURL != "" {
		say("\nThe console is at %s", p.ConsoleURL)
	}
	if p.fingerprint != "" {
		say("A browser will warn of its certificate, which this box made. Go on if the SHA-256 fingerprint is\n  %s", p.fingerprint)
	}
	return text.String()
}
