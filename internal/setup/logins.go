package setup

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/crypto/bcrypt"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/broker"
	"github.com/tapwheel/tapwheel/internal/config"
)

const (
	gatewayLogin       = "gateway"
	plugsLogin         = "plugs"
	backEndLogin       = "backend"
	zigbeeLogin        = "zigbee2mqtt"
	homeAssistantLogin = "homeassistant"

	zigbeeTopics = "zigbee2mqtt/#"

	recordFile    = "setup.toml"
	recordHeading = `# What "tapwheel setup" chose, kept so that it can be run again. It holds passwords.
# To change one, delete its line and run setup. To add a login, add a section.

`
)

// record is what an earlier run chose.
type record struct {
	Broker  Broker `toml:"broker"`
	Listen  string `toml:"listen"`
	Address string `toml:"address"`
	// ClientID is the gateway's. It is secret, because on Mosquitto any login can take over the id that it names.
	ClientID string           `toml:"client_id"`
	Password string           `toml:"gateway_password"`
	Logins   map[string]login `toml:"logins"`
}

// login is a broker.Login whose password is known.
type login struct {
	Password string      `toml:"password"`
	Role     broker.Role `toml:"role,omitempty"`
	Device   devices.ID  `toml:"device,omitempty"`
	Topics   []string    `toml:"topics,omitempty"`
}

func readRecord(path string) (r record, err error) {
	text, err := readIfAny(path)
	if err != nil {
		return r, err
	}
	r.Logins = map[string]login{}
	parsed, err := toml.Decode(text, &r)
	if err != nil { // the parser's message may quote a password
		parse, _ := errors.AsType[toml.ParseError](err)
		return r, fmt.Errorf("%s is not as setup wrote it; mend it near line %d", path, max(1, parse.Position.Line))
	}
	if unknown := parsed.Undecoded(); len(unknown) > 0 {
		return r, fmt.Errorf("%s: %s is not known; a login takes password, role, device and topics", path, unknown[0])
	}
	return r, nil
}

// carryLogins keeps the embedded broker's logins whose passwords are known,
// and lists the rest: Mosquitto cannot read their hashes.
func (r *record) carryLogins(embedded map[string]broker.Login, passwords map[string]string) (lost []string, err error) {
	for _, name := range slices.Sorted(maps.Keys(passwords)) {
		if !isPassword(embedded[name].PasswordHash, passwords[name]) && r.Logins[name].Password != passwords[name] {
			return nil, fmt.Errorf("the embedded broker has no login %.64q with the password that was given; correct that line, or remove it", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(embedded)) {
		old := embedded[name]
		password, given := passwords[name]
		if !given {
			password = r.Logins[name].Password
		}
		if old.Role == broker.RoleDevice {
			old.Role = "" // the default, left unwritten
		}
		if password != "" && isPassword(old.PasswordHash, password) {
			r.Logins[name] = login{Password: password, Role: old.Role, Device: old.Device, Topics: old.Topics}
		} else {
			lost = append(lost, name)
		}
	}
	return lost, nil
}

func isPassword(hash, password string) bool {
	return bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) == nil
}

// completeLogins adds the logins that are missing, and gives each a password.
func (r *record) completeLogins() error {
	standard := map[string]login{plugsLogin: {}, backEndLogin: {Role: broker.RoleBackEnd}}
	if r.Broker == Mosquitto {
		standard[homeAssistantLogin], standard[zigbeeLogin] = login{Role: broker.RoleBackEnd}, login{Topics: []string{zigbeeTopics}}
	}
	maps.Copy(standard, r.Logins)
	r.Logins = standard
	_, anyHash, err := broker.NewPassword()
	if err != nil {
		return err
	}
	for name, l := range r.Logins {
		rights := broker.Login{Role: l.Role, PasswordHash: anyHash, Device: l.Device, Topics: l.Topics}
		if _, err := config.LoginTOML(name, rights); err != nil {
			return fmt.Errorf("%s: %w", recordFile, err)
		}
		switch {
		case name == plugsLogin && !rights.Shared():
			return fmt.Errorf("the login %s must be one that any plug may share; give this one another name", name)
		case r.Broker == Mosquitto && (name == gatewayLogin || strings.Contains(name, ":")):
			return fmt.Errorf("on Mosquitto a login cannot be called %s, nor have a colon; give %s another name", gatewayLogin, name)
		case l.Password == "":
			l.Password = rand.Text()
			r.Logins[name] = l
		}
	}
	return nil
}

func (p *Plan) changePassword(name string) {
	p.askf("give %s a new password, which must be entered in all that uses it", name)
	if l, listed := p.record.Logins[name]; listed && l.Role != broker.RoleBackEnd {
		p.CutsOffPlugs = true
	}
}

// hashLogins writes the logins into the embedded broker's part of the configuration.
func (p *Plan) hashLogins() error {
	for _, name := range slices.Sorted(maps.Keys(p.record.Logins)) {
		l := p.record.Logins[name]
		old, exists := p.before.Local.Logins[name]
		if !exists && len(l.Topics) > 0 {
			p.notef(`The login %s is not made on the embedded broker: "tapwheel password" makes one with topics.`, name)
			continue
		}
		if isPassword(old.PasswordHash, l.Password) {
			continue
		}
		// The lowest cost suits generated passwords, and any other is kept in the clear beside this.
		hash, err := bcrypt.GenerateFromPassword([]byte(l.Password), bcrypt.MinCost)
		if err != nil {
			return fmt.Errorf("the password of %s: %w", name, err)
		}
		if exists {
			p.changePassword(name)
			p.draft.Remove("logins", name)
		}
		p.draft.Set(string(hash), "logins", name, "password_hash")
		if l.Role != "" {
			p.draft.Set(string(l.Role), "logins", name, "role")
		}
		if l.Device != "" {
			p.draft.Set(string(l.Device), "logins", name, "device")
		}
	}
	return nil
}
