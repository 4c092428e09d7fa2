// Package setup turns a fresh install into a site that plugs and phones can
// reach. It works out every change first, so that a person can be asked before
// anything is written.
package setup

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"github.com/tapwheel/tapwheel/internal/config"
)

// Broker is Mosquitto, Embedded, or the URL of one that somebody else looks after.
type Broker string

// The brokers that setup looks after.
const (
	Mosquitto Broker = "mosquitto"
	Embedded  Broker = "embedded"
)

// Host is the machine that is set up.
type Host struct {
	// ConfigFile and MosquittoDir are absolute.
	ConfigFile, MosquittoDir string
	// Systemctl runs that command. If it is nil, no service is touched, and the files stay the caller's.
	Systemctl func(args ...string) error
	// Own gives a file to a user and a group.
	Own func(path, user, group string) error
	Now time.Time
}

// Choices is what a person decides.
type Choices struct {
	ID, Timezone string
	Broker       Broker
	// Listen is the broker's. The console takes its address.
	Listen netip.AddrPort
	// Address is how plugs and phones reach the box.
	Address string
	// Username and PasswordFile are the gateway's login at a broker that is given by URL.
	Username, PasswordFile string
	// Passwords, by login, let the embedded broker's logins move to Mosquitto.
	Passwords map[string]string
}

// Plan is a site as it is, and then what setup would do to it.
type Plan struct {
	// Questions are the changes to what setup did not write. They need a yes.
	Questions []string
	// CutsOffPlugs says that plugs may be out of reach until they are given a new login or address.
	CutsOffPlugs bool
	// Config is the configuration as it will be.
	Config *config.Config
	// ConsoleURL is "" if the console is turned off.
	ConsoleURL string

	host            Host
	choices         Choices
	before          *config.Config
	draft           *config.Draft
	earlier, record record
	files           []file
	notes           []string
	fingerprint     string
}

// shipped has the values of a fresh install, which nobody chose.
var shipped = map[string]any{"local.listen": "127.0.0.1:1883", "http.listen": "127.0.0.1:8470"}

var hostName = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?$`)

// Open reads a site as it is.
func Open(host Host) (*Plan, error) {
	p := &Plan{host: host}
	text, err := readIfAny(host.ConfigFile)
	if err != nil {
		return nil, err
	}
	if p.draft, err = config.NewDraft(host.ConfigFile, text); err != nil {
		return nil, err
	}
	if _, p.before, err = p.draft.Check(); err != nil {
		return nil, err
	}
	p.record, err = readRecord(p.beside(recordFile))
	p.earlier = p.record
	return p, err
}

// Defaults gives the choices that keep what the site has. Timezone and Address
// are "" where a guess would probably be wrong.
func (p *Plan) Defaults() Choices {
	c := Choices{ID: p.before.ID, Timezone: p.before.Zone.String(), Broker: Mosquitto, Address: cmp.Or(p.earlier.Address, NetworkAddress())}
	if zone, _ := p.host.Now.In(p.before.Zone).Zone(); p.before.ZoneUnset && (zone == "UTC" || c.Timezone == "Local") {
		c.Timezone = ""
	}
	if url := p.before.Local.URL; url != "" && !p.wasMosquitto() {
		c.Broker = Broker(url)
	} else if url == "" && p.earlier.Broker == Embedded {
		c.Broker = Embedded
	}
	// The embedded broker's plugs keep the port that they know.
	embedded, _ := netip.ParseAddrPort(p.before.Local.Listen)
	if embedded.IsValid() && embedded.String() != shipped["local.listen"] {
		c.Listen = embedded
	} else if c.Listen, _ = netip.ParseAddrPort(p.earlier.Listen); !c.Listen.IsValid() {
		c.Listen = netip.AddrPortFrom(netip.IPv4Unspecified(), 1883)
	}
	return c
}

// wasMosquitto says that the gateway uses the Mosquitto of an earlier run.
func (p *Plan) wasMosquitto() bool {
	return p.earlier.Broker == Mosquitto && p.before.Local.ClientID == p.earlier.ClientID
}

// NetworkAddress gives this machine's first private IPv4 address, or "".
func NetworkAddress() string {
	addresses, _ := net.InterfaceAddrs() // with none, the person is asked
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.To4() != nil && network.IP.IsPrivate() {
			return network.IP.String()
		}
	}
	return ""
}

// Choose works out the changes, and writes nothing. Call it once.
func (p *Plan) Choose(c Choices) (err error) {
	if !c.Listen.Addr().IsUnspecified() {
		c.Address = c.Listen.Addr().String()
	}
	switch {
	case c.Timezone == "":
		return errors.New("this box does not know the site's time zone; give --timezone, such as Asia/Shanghai")
	case c.Listen.Port() == 0:
		return errors.New("plugs need a fixed port; give --listen, such as 0.0.0.0:1883")
	case net.ParseIP(c.Address) == nil && !hostName.MatchString(c.Address):
		return errors.New("give --address: the IP address or host name at which plugs and phones reach this box")
	}
	p.choices = c
	p.CutsOffPlugs = p.movesPlugs()
	p.record.Broker, p.record.Listen, p.record.Address = c.Broker, c.Listen.String(), c.Address
	p.set(c.ID, "id")
	p.set(c.Timezone, "timezone")
	switch c.Broker {
	case Mosquitto:
		err = p.useMosquitto()
	case Embedded:
		err = p.useEmbedded()
	default:
		err = p.useURL()
	}
	if err == nil {
		err = p.serveConsole()
	}
	if err != nil {
		return err
	}
	return p.finish()
}

// movesPlugs says that the broker may not be where the plugs look for it.
func (p *Plan) movesPlugs() bool {
	if c := p.choices; c.Broker != Mosquitto && c.Broker != Embedded {
		return string(c.Broker) != p.before.Local.URL
	}
	was := p.before.Local.Listen
	if p.wasMosquitto() {
		was = p.earlier.Listen
	}
	return was != p.choices.Listen.String()
}

func (p *Plan) useEmbedded() error {
	if p.host.Systemctl != nil && p.host.Systemctl("is-enabled", "--quiet", "mosquitto") == nil && p.choices.Listen.Port() == 1883 {
		return errors.New("the embedded broker would compete with Mosquitto for its port; first run: sudo systemctl disable --now mosquitto")
	}
	if _, err := p.record.carryLogins(p.before.Local.Logins, p.choices.Passwords); err != nil {
		return err
	}
	if err := p.record.completeLogins(); err != nil {
		return err
	}
	if p.before.Local.URL != "" {
		p.unsetLocal("url", "username", "password_file", "client_id", "cert_file", "key_file", "ca_file", "alpn")
	}
	p.set(p.choices.Listen.String(), "local", "listen")
	return p.hashLogins()
}

func (p *Plan) useURL() error {
	c := p.choices
	if !strings.Contains(string(c.Broker), "://") {
		return fmt.Errorf("the broker is %s, %s, or a URL such as mqtt://192.168.1.5:1883", Mosquitto, Embedded)
	}
	if p.before.Local.Listen != "" {
		p.unsetLocal("listen", "cert_file", "key_file")
	}
	if len(p.before.Local.Logins) > 0 {
		p.askf("drop the embedded broker's logins: a plug stays on or off as it is until it is given the new broker and a login there")
		p.draft.Remove("logins")
	}
	if p.wasMosquitto() {
		p.unsetLocal("username", "password_file", "client_id")
	}
	if p.before.Local.URL != string(c.Broker) {
		p.draft.Remove("local", "dedicated") // it was said of another broker
	}
	p.set(string(c.Broker), "local", "url")
	if c.Username != "" {
		p.set(c.Username, "local", "username")
	}
	if c.PasswordFile != "" {
		p.set(c.PasswordFile, "local", "password_file")
	}
	return nil
}

// finish checks the configuration and adds the files that follow from it. The record is written
// first and the configuration last, so a run that is cut short is completed by the next.
func (p *Plan) finish() error {
	text, cfg, err := p.draft.Check()
	if err != nil {
		return err
	}
	p.Config = cfg
	if p.choices.Broker == Mosquitto {
		if err := p.writeMosquitto(); err != nil {
			return err
		}
	}
	recorded, err := toml.Marshal(p.record)
	if err != nil {
		return err
	}
	rest := p.files
	p.files = nil
	if err := p.write(file{path: p.beside(recordFile), text: recordHeading + string(recorded)}); err != nil {
		return err
	}
	p.files = append(p.files, rest...)
	return p.write(file{path: p.host.ConfigFile, text: text, copied: len(p.Questions) > 0})
}

// set writes a key, which needs a yes if somebody gave it another value.
func (p *Plan) set(value any, key ...string) {
	if old := p.draft.Get(key...); old != value && chosen(old, key) {
		p.askf("change %s in %s", toml.Key(key), p.host.ConfigFile)
	}
	p.draft.Set(value, key...)
}

func (p *Plan) unsetLocal(names ...string) {
	for _, name := range names {
		if key := []string{"local", name}; chosen(p.draft.Get(key...), key) {
			p.askf("remove %s from %s", toml.Key(key), p.host.ConfigFile)
		}
		p.draft.Remove("local", name)
	}
}

func chosen(value any, key toml.Key) bool { return value != nil && value != shipped[key.String()] }

func (p *Plan) beside(name string) string {
	return filepath.Join(filepath.Dir(p.host.ConfigFile), name)
}

func (p *Plan) askf(format string, args ...any) {
	p.Questions = append(p.Questions, fmt.Sprintf(format, args...))
}

func (p *Plan) notef(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}
