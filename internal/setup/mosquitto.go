package setup

import (
	"cmp"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"maps"
	"net/netip"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tapwheel/tapwheel/internal/broker"
)

const (
	passwordFile = "local.password"

	mosquittoSettings = `# Otherwise small messages can wait tens of milliseconds.
set_tcp_nodelay true
# Mosquitto silently drops QoS 1 messages beyond this. Its default is 1,000.
max_queued_messages 20000
max_packet_size 8388608
# The gateway learns of refused logins here.
log_dest topic

allow_anonymous false
password_file %s
acl_file %s

listener %d %s
`
	// The sum tells whether what lies above this line is still as setup wrote it.
	ownLinesMark = "# tapwheel setup wrote the lines above (%x). It keeps any that you add below.\n"
)

var (
	ownLinesPattern = regexp.MustCompile(`(?m)^# tapwheel setup wrote the lines above .*\n?`)
	// securityKeys would give a way round the logins, or be overruled by them.
	securityKeys = []string{
		"per_listener_settings", "allow_anonymous", "password_file", "acl_file", "psk_file",
		"plugin", "auth_plugin", "global_plugin", "listener", "port", "bind_address",
	}
)

func (p *Plan) useMosquitto() error {
	r := &p.record
	lost, err := r.carryLogins(p.before.Local.Logins, p.choices.Passwords)
	if err == nil {
		err = r.completeLogins()
	}
	if err != nil {
		return err
	}
	p.loseLogins(lost)
	if p.before.Local.CertFile != "" {
		p.CutsOffPlugs = true
		p.askf("stop using TLS on the local broker: plugs must be set to plain MQTT, or Mosquitto given the certificate")
	}
	r.Password, r.ClientID = cmp.Or(r.Password, rand.Text()), cmp.Or(r.ClientID, "tapwheel-"+rand.Text())
	p.draft.Remove("logins")
	p.unsetLocal("listen", "cert_file", "key_file", "ca_file", "alpn")
	own := p.choices.Listen
	if own.Addr().IsUnspecified() {
		own = netip.AddrPortFrom(netip.MustParseAddr("127.0.0.1"), own.Port())
	}
	p.set("mqtt://"+own.String(), "local", "url")
	p.set(gatewayLogin, "local", "username")
	p.set(passwordFile, "local", "password_file")
	p.set(r.ClientID, "local", "client_id")
	if p.draft.Get("local", "dedicated") == nil {
		p.set(true, "local", "dedicated") // only the gateway's login can command a Wi-Fi plug
	}
	return p.write(file{path: p.beside(passwordFile), text: r.Password + "\n", foreign: !p.wasMosquitto()})
}

// loseLogins says what a move from the embedded broker cuts off.
func (p *Plan) loseLogins(names []string) {
	if len(names) > 0 {
		p.askf("drop these logins, whose hashes Mosquitto cannot read (--passwords keeps them): %s; a plug that uses one stays on or off as it is until it is given the new login", strings.Join(names, ", "))
	} else if p.before.Local.Listen != "" && len(p.before.Local.Logins) == 0 {
		p.CutsOffPlugs = true
		p.notef("Programs on this box that used the embedded broker without a login now need one.")
	}
	for _, name := range names {
		instead := plugsLogin
		if old := p.before.Local.Logins[name]; old.Role == broker.RoleBackEnd {
			instead = backEndLogin
		} else {
			p.CutsOffPlugs = true
		}
		p.notef("Enter again: whatever logged in as %s must be given the new login %s.", name, instead)
	}
}

// writeMosquitto adds Mosquitto's files, which follow from the finished configuration.
func (p *Plan) writeMosquitto() error {
	dir := p.host.MosquittoDir
	main, ours := filepath.Join(dir, "mosquitto.conf"), filepath.Join(dir, "conf.d", "tapwheel.conf")
	passwords, rules := filepath.Join(dir, "tapwheel.passwords"), filepath.Join(dir, "tapwheel.acl")
	others, err := filepath.Glob(filepath.Join(dir, "conf.d", "*.conf"))
	if err != nil {
		return err
	}
	for _, path := range slices.DeleteFunc(append(others, main), func(path string) bool { return path == ours }) {
		if err := checkForeignSettings(path); err != nil {
			return err
		}
	}
	if err := p.includeFolder(main, filepath.Dir(ours)); err != nil {
		return err
	}
	settings := fmt.Sprintf(mosquittoSettings, passwords, rules, p.choices.Listen.Port(), p.choices.Listen.Addr())
	if err := p.writeAbove(file{path: ours, text: settings, owner: mosquittoGroup}, false); err != nil {
		return err
	}
	if err := p.writeAbove(file{path: rules, text: acl(p.Config, p.record.Logins), owner: mosquittoUser}, true); err != nil {
		return err
	}
	return p.writePasswords(passwords)
}

func checkForeignSettings(path string) error {
	text, err := readIfAny(path)
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 && slices.Contains(securityKeys, words[0]) {
			return fmt.Errorf("%s sets %s, so this Mosquitto is already set up for something else; remove that, or use it as it is with --broker mqtt://HOST:PORT", path, words[0])
		}
	}
	return err
}

func (p *Plan) includeFolder(main, folder string) error {
	text, err := readIfAny(main)
	if err != nil {
		return err
	}
	for line := range strings.Lines(text) {
		if named, ok := strings.CutPrefix(strings.TrimSpace(line), "include_dir "); ok && filepath.Clean(strings.TrimSpace(named)) == folder {
			return nil
		}
	}
	return p.write(file{path: main, text: text + "\ninclude_dir " + folder + "\n", owner: mosquittoGroup, foreign: true})
}

// writeAbove writes setup's part of a file, and keeps the lines after its
// mark. With inherit, all of a file that has no mark is kept in that way.
func (p *Plan) writeAbove(f file, inherit bool) error {
	old, err := readIfAny(f.path)
	if err != nil {
		return err
	}
	mark := func(above string) string {
		sum := sha256.Sum256([]byte(above))
		return fmt.Sprintf(ownLinesMark, sum[:4])
	}
	old = strings.ReplaceAll(old, "\r\n", "\n")
	f.text, f.foreign = f.text+"\n"+mark(f.text+"\n"), true
	below := ""
	if at := ownLinesPattern.FindStringIndex(old); at != nil {
		below, f.foreign = old[at[1]:], old[at[0]:at[1]] != mark(old[:at[0]])
	} else if inherit {
		below = old
	}
	if regexp.MustCompile(`(?m)^\s*user\s+` + plugsLogin + `\s*$`).MatchString(below) {
		return fmt.Errorf("%s has lines of your own for the user %s, which could let every plug publish commands; give them to another user", f.path, plugsLogin)
	}
	f.text += below
	return p.write(f)
}

// writePasswords keeps the lines of other users, and those that are still right.
func (p *Plan) writePasswords(path string) error {
	old, err := readIfAny(path)
	if err != nil {
		return err
	}
	hashes := map[string]string{}
	for line := range strings.Lines(old) {
		if name, hash, ok := strings.Cut(strings.TrimSpace(line), ":"); ok {
			hashes[name] = hash
		}
	}
	wanted := map[string]string{gatewayLogin: p.record.Password}
	for name, l := range p.record.Logins {
		wanted[name] = l.Password
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		hash, exists := hashes[name]
		if isMosquittoPassword(hash, wanted[name]) {
			continue
		}
		if exists {
			p.changePassword(name)
		}
		salt := make([]byte, 12)
		_, _ = rand.Read(salt) // never fails
		hashes[name] = mosquittoHash(wanted[name], salt, 101)
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(hashes)) {
		fmt.Fprintf(&text, "%s:%s\n", name, hashes[name])
		if _, known := wanted[name]; !known {
			p.notef("Mosquitto keeps its user %s, which %s does not list.", name, recordFile)
		}
	}
	return p.write(file{path: path, text: text.String(), owner: mosquittoUser})
}

// mosquittoHash is what mosquitto_passwd writes, which would need the password on a command line.
func mosquittoHash(password string, salt []byte, rounds int) string {
	key, _ := pbkdf2.Key(sha512.New, password, salt, rounds, sha512.Size) // fails only for other sizes
	return fmt.Sprintf("$7$%d$%s$%s", rounds, base64.StdEncoding.EncodeToString(salt), base64.StdEncoding.EncodeToString(key))
}

func isMosquittoPassword(hash, password string) bool {
	parts := strings.Split(hash, "$")
	if len(parts) != 5 {
		return false
	}
	// A part that cannot be read gives another hash.
	rounds, _ := strconv.Atoi(parts[2])
	salt, _ := base64.StdEncoding.DecodeString(parts[3])
	return hash == mosquittoHash(password, salt, rounds)
}
