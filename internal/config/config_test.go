package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/google/go-cmp/cmp"

	"github.com/tapwheel/tapwheel/internal/broker"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

const (
	site  = "id = 'site'\ntimezone = 'UTC'\nstate_dir = 'state'\n"
	cloud = site + "[cloud]\nurl = 'mqtts://cloud.example'\n"
	hash  = "$2a$04$abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0"
	login = "[logins.a]\npassword_hash = '" + hash + "'\n"
)

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, text string) (*Config, error) {
	return Load(write(t, filepath.Join(t.TempDir(), "config.toml"), text))
}

func mustLoad(t *testing.T, text string) *Config {
	t.Helper()
	c, err := load(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

var mistakes = map[string]string{
	"[backstop]\nmargin = '10ms'":                      "backstop.margin",
	"[button]\npolicy = 'ignore'":                      "button.policy",
	"[circuits.east]\nstagger = 2":                     "circuits.east.stagger",
	"[profiles.tasmota]\non = '1'":                     "is built in",
	"[profiles.a.reads.b]\ntopics = 'a/{topic}'":       "profiles.a.on",
	"timezone = 'UTC'\n[cloud]\nurl = 'mqtt://a'":      "id: [cloud] needs it",
	"id = 'a'\n[cloud]\nurl = 'mqtt://a'":              "timezone: [cloud] needs it",
	site + "[cloud]":                                   "cloud.url: is missing",
	site + "[cloud]\nurl = ['mqtt://a', 2]":            "cloud.url: is the wrong kind",
	site + "[cloud]\nurl = 'mqtt://me:hunter2@a'":      "cloud.url: holds a login",
	site + "[cloud]\nurl = 'mqtt://a'\nca_file = 'ca'": "not encrypted",
	site + "[[cloud]]":                                 "write it like [cloud]",
	cloud + "URL = 'mqtt://a'":                         "cloud.url: appears twice",
	cloud + "password = 'hunter2'":                     "name that in password_file",
	cloud + "password = hunter2":                       "line 6",
	cloud + "publish_rate = -1":                        "cloud.publish_rate",
	cloud + "keepalive = 30":                           `write it like keepalive = "30s"`,
	cloud + "keepalive = '1500ms'":                     "whole seconds",
	cloud + "cert_file = 'a'":                          "needs key_file",
	cloud + "timezone = 'UTC'":                         "move it above the first [section]",
	cloud + "device = 'a'":                             "move it under [logins.NAME]",
	"username = 'a'":                                   "move it under [local] or [cloud]",
	"[local]\nlisten = '0.0.0.0:1883'":                 "there are no logins",
	"[local]\nurl = 'mqtt://a'\n" + login:              "[logins] are for the embedded one",
	"[logins.a]\npassword = 'hunter2'":                 "set password_hash",
	"[logins.a]\npassword_hash = 'hunter2'":            "logins.a.password_hash",
	"[logins.'(gateway)']":                             "logins: the name",
	login + "role = 'admin'":                           "logins.a.role",
	login + "device = ''":                              "logins.a.device: is empty",
	login + "topics = []":                              "logins.a.topics: is empty",
	login + "topics = 'tapwheel/#'":                    "gateway's own topics",
	login + "topics = 'a/#/b'":                         "# must come last",
}

func TestMistakesAreNamedWithoutSecrets(t *testing.T) {
	for text, want := range mistakes {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestRequestsGoToTheCloudIfThereIsOne(t *testing.T) {
	describe := func(text string) string {
		o := mustLoad(t, text).RequestLink()
		return fmt.Sprintln(o.URLs, o.ClientID, o.Persistent, o.PublishRate, o.MaxBackoff, o.KeepAlive)
	}
	for text, want := range map[string]string{
		site + "[local]\nurl = 'mqtt://a'": "[mqtt://a:1883] tapwheel-site true 0 2s 20s\n",
		cloud:                              "[mqtts://cloud.example:8883] tapwheel-site true 80 1m0s 30s\n",
		site + "[Cloud]\nURL = ['wss://a', 'mqtt://b']\npublish_rate = 0\nclient_id = 'x'\nkeepalive = '1m'": "[wss://a:443/mqtt mqtt://b:1883] x true 0 1m0s 1m0s\n",
	} {
		if got := describe(text); got != want {
			t.Errorf("got %swant %s", got, want)
		}
	}
}

func TestSecretsAreReadWhenNeededAndAfresh(t *testing.T) {
	c := mustLoad(t, cloud+"username = 'me'\npassword_file = 'hunter2'")
	if err := c.CheckFiles(); err == nil || !strings.Contains(err.Error(), "cloud.password_file: no such file") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
	read := c.RequestLink().Credentials
	for saved, want := range map[string]string{"first\n": "first", "\nthird\n  \n": "third", "\ufeff second \r\n\r\n": " second "} {
		write(t, c.Cloud.PasswordFile, saved)
		if got, err := read(); err != nil || got.Password != want {
			t.Errorf("%q: got %q, %v", saved, got.Password, err)
		}
	}
}

func TestCheckFilesFindsTheWrongKey(t *testing.T) {
	ca := mqtttest.NewAuthority(t)
	c := mustLoad(t, fmt.Sprintf("%scert_file = %q\nkey_file = %q", cloud, ca.IssueFor("a", time.Now()).CertFile, ca.KeyFile))
	if err := c.CheckFiles(); err == nil || !strings.Contains(err.Error(), "does not match") {
		t.Errorf("got %v", err)
	}
}

func TestPrintedLoginsReadBack(t *testing.T) {
	want := map[string]broker.Login{
		"大厅.1":   {Role: broker.RoleDevice, PasswordHash: hash, Device: "大厅.1", Topics: []string{`+/"plug"/#`}},
		"office": {Role: broker.RoleBackEnd, PasswordHash: hash},
	}
	text := site + "[local]\nlisten = ':1883'\n"
	for name, l := range want {
		section, err := LoginTOML(name, l)
		if err != nil {
			t.Fatal(err)
		}
		text += section
	}
	if diff := cmp.Diff(want, mustLoad(t, text).Local.Logins); diff != "" {
		t.Error(diff)
	}
}

func TestKeysOfEveryKind(t *testing.T) {
	root := key{holds: reflect.TypeFor[struct {
		Circuits map[string]struct {
			Live *bool   `toml:"live" example:"true"`
			Amps float64 `toml:"amps" example:"16"`
		} `toml:"circuits"`
	}]()}
	for text, want := range map[string]string{
		"[circuits.a]\nlive = true\namps = 16\n[circuits.A]\namps = 1.5": "<nil>",
		"circuits.a.live = 'yes'": "circuits.a.live: is the wrong kind of value; write it like live = true",
		"circuits.a.volts = 1":    "circuits.a.volts: unknown key; the keys here are live, amps",
	} {
		var document map[string]any
		if _, err := toml.Decode(text, &document); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(root.check(document)); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestOneStringIsAListOfOneForEveryListKey(t *testing.T) {
	lists := 0
	for todo := rootKey.children(); len(todo) > 0; todo = append(todo[1:], todo[0].children()...) {
		if k := todo[0]; k.holds.Kind() == reflect.Slice {
			lists++
			want, _ := decode(k.path.String() + " = ['cn']")
			if got, err := decode(k.path.String() + " = 'cn'"); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %+v, %v", k.path, got, err)
			}
		}
	}
	if lists == 0 {
		t.Error("no list key was tried")
	}
}

func TestEveryKeyIsInTheExampleFileAndHasAnExample(t *testing.T) {
	example, err := os.ReadFile("../../config.example.toml")
	if err != nil {
		t.Fatal(err)
	}
	profiles, err := os.ReadFile("../../docs/devices/custom.md")
	if err != nil {
		t.Fatal(err)
	}
	mustLoad(t, string(example))
	if _, err := decode(regexp.MustCompile(`(?m)^#(\S)`).ReplaceAllString(string(example), "$1")); err != nil {
		t.Errorf("with every key uncommented: %v", err)
	}
	for todo := rootKey.children(); len(todo) > 0; todo = append(todo[1:], todo[0].children()...) {
		if k := todo[0]; !k.isTable() && (k.sample == "" || !strings.Contains(string(example), k.name()+" = ") && !strings.Contains(string(profiles), "`"+k.name()+"`")) {
			t.Errorf("%s lacks an example tag, or a line in the example file or the page on profiles", k.path)
		}
	}
}

// FuzzDecode holds that the key check leaves the decoder nothing to complain
// of, since its errors quote the input.
func FuzzDecode(f *testing.F) {
	for text := range mistakes {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		written, err := decode(text)
		if err == nil {
			_, err = thisHost.resolve("/etc/tapwheel/config.toml", written)
		}
		if err != nil && strings.HasPrefix(err.Error(), "toml:") {
			t.Fatal(err)
		}
	})
}
