package setup

import (
	"crypto/x509"
	"errors"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// site is a fresh install in a folder of the test's, whose services and owners are only noted.
type site struct {
	*testing.T
	Host
	dir     string
	choices Choices
	ran     []string
	failing string
	owners  map[string]string
}

func newSite(t *testing.T) *site {
	s := &site{T: t, dir: t.TempDir(), owners: map[string]string{}}
	s.Host = Host{
		ConfigFile: filepath.Join(s.dir, "config.toml"), MosquittoDir: filepath.Join(s.dir, "mosquitto"),
		Now: time.Date(2030, 3, 4, 12, 0, 0, 0, time.UTC),
		Own: func(path, user, group string) error {
			s.owners[filepath.Base(path)] = user + ":" + group
			return nil
		},
		Systemctl: func(args ...string) error {
			s.ran = append(s.ran, strings.Join(args, " "))
			if args[0] == "is-enabled" || strings.Join(args, " ") == s.failing {
				return errors.New("it failed")
			}
			return nil
		},
	}
	s.choices = Choices{ID: "site", Timezone: "Asia/Shanghai", Broker: Mosquitto, Address: "box.example", Listen: netip.MustParseAddrPort("0.0.0.0:1883")}
	example, err := os.ReadFile("../../config.example.toml")
	s.must(err)
	s.put("config.toml", string(example))
	return s
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) put(name, text string) {
	path := filepath.Join(s.dir, name)
	s.must(os.MkdirAll(filepath.Dir(path), 0o700))
	s.must(os.WriteFile(path, []byte(text), 0o600))
}

func (s *site) files() map[string]string {
	all := map[string]string{}
	s.must(fs.WalkDir(os.DirFS(s.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all[name], err = readIfAny(filepath.Join(s.dir, name))
		}
		return err
	}))
	return all
}

func (s *site) plan() (*Plan, error) {
	p, err := Open(s.Host)
	if err != nil {
		return nil, err
	}
	return p, p.Choose(s.choices)
}

// run sets up, and expects a question with each of the given words, and no other.
func (s *site) run(questions ...string) *Plan {
	s.Helper()
	p, err := s.plan()
	s.must(err)
	if !slices.EqualFunc(p.Questions, questions, strings.Contains) {
		s.Fatalf("it asked %q, want %q", p.Questions, questions)
	}
	s.must(p.Apply())
	return p
}

func (s *site) has(name, text string) {
	s.Helper()
	if got := s.files()[name]; !strings.Contains(got, text) {
		s.Errorf("%s lacks %q:\n%s", name, text, got)
	}
}

func TestFreshInstallAsksNothingAndASecondRunChangesNothing(t *testing.T) {
	for _, broker := range []Broker{Mosquitto, Embedded, "mqtt://127.0.0.1:1999"} {
		s := newSite(t)
		s.choices.Broker = broker
		first := s.run()
		if cfg := first.Config; cfg.ID != "site" || cfg.Zone.String() != "Asia/Shanghai" || cfg.HTTP.Listen != "0.0.0.0:8470" || first.ConsoleURL != "https://box.example:8470" {
			t.Errorf("%s: got %+v", broker, cfg)
		}
		s.has("config.toml", "# The longest that a press keeps a dispenser on.")
		before := s.files()
		p, err := Open(s.Host)
		s.must(err)
		if defaults := p.Defaults(); !cmp.Equal(defaults, s.choices, cmp.Comparer(func(a, b netip.AddrPort) bool { return a == b })) {
			t.Errorf("the defaults are now %+v", defaults)
		}
		s.Now = s.Now.Add(time.Hour)
		s.run()
		if diff := cmp.Diff(before, s.files()); diff != "" {
			t.Errorf("%s: (-first +second):\n%s", broker, diff)
		}
	}
}

func TestSecretsAreClosedAndOnlyThePlugsPasswordIsShown(t *testing.T) {
	s := newSite(t)
	p := s.run()
	for name, owner := range map[string]string{
		"setup.toml": "root:tapwheel", "local.password": "root:tapwheel", "console.key": "root:tapwheel", "config.toml": "root:tapwheel",
		"mosquitto/tapwheel.passwords": "mosquitto:mosquitto", "mosquitto/conf.d/tapwheel.conf": "root:mosquitto",
	} {
		info, err := os.Stat(filepath.Join(s.dir, name))
		s.must(err)
		if got := s.owners[filepath.Base(name)]; got != owner || info.Mode()&0o027 != 0 {
			t.Errorf("%s is %s %s", name, got, info.Mode())
		}
	}
	for name, l := range p.record.Logins {
		if shown := strings.Contains(p.Summary(), l.Password); shown != (name == plugsLogin) {
			t.Errorf("the password of %s is shown: %t", name, shown)
		}
	}
}

func TestCertificateIsRenewedForANewAddressOrNearItsEnd(t *testing.T) {
	s := newSite(t)
	for _, change := range []func(){
		func() {},
		func() { s.choices.Address = "192.0.2.7" },
		func() { s.Now = s.Now.Add(certificateLife - day) },
		func() { s.Now = s.Now.AddDate(-5, 0, 0) },
	} {
		change()
		pair, err := s.run().Config.HTTP.Certificate()
		s.must(err)
		roots := x509.NewCertPool()
		roots.AddCert(pair.Leaf)
		for _, at := range []time.Time{s.Now, s.Now.Add(30 * day)} {
			_, err = pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: s.choices.Address, CurrentTime: at})
			s.must(err)
		}
	}
}

func TestWhatOthersWroteIsKeptOrAskedAbout(t *testing.T) {
	s := newSite(t)
	s.put("config.toml", "id = 'old'\n[http]\nlisten = ''\n")
	s.put("mosquitto/mosquitto.conf", "persistence true")
	s.put("mosquitto/conf.d/tapwheel.conf", "listener 1884\n")
	s.put("mosquitto/tapwheel.acl", "user plug-7\ntopic read cmnd/a/#\n")
	s.put("mosquitto/tapwheel.passwords", "plug-7:$7$kept\nbackend:$7$old\n")
	p := s.run("change id", "mosquitto.conf", "tapwheel.conf", "tapwheel.acl", "backend a new password")
	if p.ConsoleURL != "" || p.Config.HTTP.Listen != "" {
		t.Error("the console was turned on")
	}
	s.has("config.toml.before-20300304-120000", "id = 'old'")
	s.has("mosquitto/conf.d/tapwheel.conf.before-20300304-120000", "listener 1884")
	s.has("mosquitto/mosquitto.conf", "persistence true\ninclude_dir")

	const conf = "mosquitto/conf.d/tapwheel.conf"
	s.put(conf, s.files()[conf]+"listener 8883\n")
	s.put("setup.toml", s.files()["setup.toml"]+"[logins.lobby]\ndevice = 'lobby'\n")
	s.run()
	s.has(conf, "listener 8883")
	s.has("mosquitto/tapwheel.acl", "user plug-7\ntopic read cmnd/a/#\n")
	s.has("mosquitto/tapwheel.acl", "topic read tapwheel/+/devices/lobby/command")
	s.has("mosquitto/tapwheel.passwords", "plug-7:$7$kept\n")

	s.put(conf, strings.Replace(s.files()[conf], "20000", "50000", 1))
	s.run("tapwheel.conf")
}

func TestRefusals(t *testing.T) {
	for words, spoil := range map[string]func(*site){
		"already set up":   func(s *site) { s.put("mosquitto/conf.d/open.conf", "  allow_anonymous true\n") },
		"publish commands": func(s *site) { s.put("mosquitto/tapwheel.acl", "user plugs\ntopic readwrite #\n") },
		"give --timezone":  func(s *site) { s.choices.Timezone = "" },
		"timezone:":        func(s *site) { s.choices.Timezone = "Mars/Olympus" },
		"id:":              func(s *site) { s.choices.ID = "a\nuser b" },
		"give --address":   func(s *site) { s.choices.Address = "http://box" },
		"or a URL":         func(s *site) { s.choices.Broker = "mosquito" },
		"no login":         func(s *site) { s.choices.Passwords = map[string]string{"lobby": "secret"} },
		"is not known":     func(s *site) { s.put("setup.toml", "[logins.a]\ntopic = ['a/#']\n") },
		"any plug":         func(s *site) { s.put("setup.toml", "[logins.plugs]\ntopics = ['#']\n") },
		"another name":     func(s *site) { s.put("setup.toml", "[logins.gateway]\n") },
	} {
		s := newSite(t)
		spoil(s)
		before := s.files()
		if _, err := s.plan(); err == nil || !strings.Contains(err.Error(), words) || !cmp.Equal(before, s.files()) {
			t.Errorf("got %v, want %q and no change", err, words)
		}
	}
}

func TestFailedStartPutsEverythingBack(t *testing.T) {
	s := newSite(t)
	s.failing = "restart mosquitto"
	before := s.files()
	p, err := s.plan()
	s.must(err)
	if p.Apply() == nil {
		t.Fatal("it succeeded")
	}
	if diff := cmp.Diff(before, s.files()); diff != "" {
		t.Errorf("(-before +after):\n%s", diff)
	}
	if last := s.ran[len(s.ran)-2:]; !slices.Equal(last, []string{"stop mosquitto", "restart tapwheel"}) {
		t.Errorf("it ran %q", s.ran)
	}
}

func TestLoginsThatSetupMadeMoveBetweenBrokers(t *testing.T) {
	s := newSite(t)
	s.choices.Broker = Embedded
	password := s.run().record.Logins[plugsLogin].Password
	s.choices.Broker = Mosquitto
	if p := s.run("remove local.listen"); p.CutsOffPlugs || !strings.Contains(p.Summary(), password) {
		t.Errorf("the plugs need a new login:\n%s", p.Summary())
	}
}

func TestWhateverCouldStrandAPlugIsKnownBeforehand(t *testing.T) {
	for name, change := range map[string]func(*site){
		"nothing":        func(*site) {},
		"another port":   func(s *site) { s.choices.Listen = netip.MustParseAddrPort("0.0.0.0:1999") },
		"another broker": func(s *site) { s.choices.Broker = "mqtt://127.0.0.1:1999" },
		"a new password": func(s *site) {
			s.put("setup.toml", regexp.MustCompile(`(\[logins.plugs\])\s+password.*`).ReplaceAllString(s.files()["setup.toml"], "$1"))
		},
	} {
		s := newSite(t)
		s.run()
		change(s)
		p, err := s.plan()
		s.must(err)
		if want := name != "nothing"; p.CutsOffPlugs != want || (len(p.Questions) > 0) != want {
			t.Errorf("%s: cuts off: %t, asks %q", name, p.CutsOffPlugs, p.Questions)
		}
	}
}

func TestIntersectMatchesWhatBothMatch(t *testing.T) {
	var matches func(filter, topic []string) bool
	matches = func(filter, topic []string) bool {
		if len(filter) == 0 || filter[0] == "#" {
			return len(filter) > 0 || len(topic) == 0
		}
		return len(topic) > 0 && (filter[0] == "+" || filter[0] == topic[0]) && matches(filter[1:], topic[1:])
	}
	filters := rapid.StringMatching(`^([ab+]/){0,3}[ab+#]$`)
	rapid.Check(t, func(t *rapid.T) {
		a, b := filters.Draw(t, "a"), filters.Draw(t, "b")
		both, ok := intersect(a, b)
		for _, topic := range topicsOf([]string{"a", "b", "c"}, 4) {
			match := func(filter string) bool { return matches(strings.Split(filter, "/"), strings.Split(topic, "/")) }
			if (match(a) && match(b)) != (ok && match(both)) {
				t.Fatalf("got %q, %t, which is wrong for %s", both, ok, topic)
			}
			if covers(a, b) && match(b) && !match(a) {
				t.Fatalf("it does not cover %s", topic)
			}
		}
	})
}

// topicsOf gives every topic of up to so many of these levels.
func topicsOf(levels []string, depth int) []string {
	all := slices.Clone(levels)
	if depth > 1 {
		for _, rest := range topicsOf(levels, depth-1) {
			for _, level := range levels {
				all = append(all, level+"/"+rest)
			}
		}
	}
	return all
}
