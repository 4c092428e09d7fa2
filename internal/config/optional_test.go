package config

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/gateway/api"
)

const office = "[notify.office]\nurl = 'https://example.com/hunter2'\n"

func loadToRun(t *testing.T, text string) (*Config, error) {
	return LoadToRun(write(t, filepath.Join(t.TempDir(), "config.toml"), text))
}

func TestAMistakeThatSwitchingCanDoWithoutStopsNoStart(t *testing.T) {
	for _, c := range []struct{ text, section, want string }{
		{"[cloud]\nurl = 'mqtt://a'\npublish_rate = -1", "cloud", "cloud.publish_rate"},
		{"[cloud]\nurl = 'mqtt://a'\nkeepalive = 30", "cloud", "cloud.keepalive"},
		{"[Cloud]\r\nurl = ['mqtt://a'\r\n", "cloud", "cloud.url"},
		{"[cloud]\nurl = 'mqtt://a'\npassword = 'hunter2'", "cloud", "cloud.password"},
		{"cloud.url = 5", "cloud", "cloud.url"},
		{"[http]\nlisten = 'nowhere'", "http", "http.listen"},
		{"[http]\nlisten = '0.0.0.0:8470'\ncert_file = 'a'", "http", "http.cert_file"},
		{"[http]\nlisten = 8470", "http", "http.listen"},
		{"[http]\n[http]", "http", "repeats"},
		{"[home_assistant]\ndiscovery = true\noverride = '1s'", "home_assistant", "home_assistant.override"},
		{"[home_assistant]\ndiscovery = yes", "home_assistant", "line 5: home_assistant.discovery"},
		{"[heartbeat]\nurl = 'example.com/hunter2'", "heartbeat", "heartbeat.url"},
		{"[heartbeat]\nurl = https://example.com/hunter2", "heartbeat", "heartbeat.url"},
		{"[notify]\nurl = 'https://example.com/hunter2'", "notify", "[notify.office]"},
		{"[notify.'https://example.com/hunter2']\nform = 1", "notify", "[notify.office]"},
		{"[notify.office]", "notify.office", "notify.office.url"},
		{"[notify.office]\nurl = “https://example.com/hunter2”", "notify.office", "notify.office.url"},
		{office + "format = 'hunter2'", "notify.office", "notify.office.format"},
		{office + "kinds = ['hunter2']", "notify.office", "notify.office.kinds"},
		{office + "kinds = []", "notify.office", "notify.office.kinds"},
		{office + "language = 'hunter2'", "notify.office", "notify.office.language"},
		{office + "secret = 'hunter2'", "notify.office", "notify.office.secret"},
	} {
		text := site + c.text + "\n[notify.spare]\nurl = 'https://ntfy.sh/hunter2'\n[button]\npolicy = 'enforce'\n"
		if _, err := load(t, text); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: a check gives %v", c.text, err)
		}
		got, err := loadToRun(t, text)
		if err != nil {
			t.Errorf("%q: %v", c.text, err)
			continue
		}
		if mistake := fmt.Sprint(got.Mistakes[c.section]); len(got.Mistakes) != 1 || !strings.Contains(mistake, c.want) || strings.Contains(fmt.Sprint(got), "hunter2") {
			t.Errorf("%q: got %v, want %q", c.text, got.Mistakes, c.want)
		}
		if !got.Policy.Enforce || len(got.Destinations) != 1 || got.Destinations[0].Format != "ntfy" || got.HomeAssistant != nil || got.Heartbeat != "" ||
			(got.HTTP.Listen == "") != (c.section == "http") || (got.Cloud != nil && got.RequestsOff()) != (c.section == "cloud") ||
			(len(got.NotifyKinds()["office"]) == len(api.AlertKinds)) != (c.section == "notify.office") {
			t.Errorf("%q: it runs as %+v", c.text, got)
		}
	}
}

func TestAMistakeThatBearsOnSwitchingStopsTheStart(t *testing.T) {
	for _, text := range []string{
		"[button]\npolicy = 'ignore'",
		"[http]\nlisten = 1\n[retry]\nfirst = 2",
		"[http]\ntimezone = 'Asia/Shanghai'",
		"[home_assistant]\nstate_dir = '/data'",
		"[http]\npolicy = 'enforce'",
		"[http]\n[local\nurl = 'mqtt://a'",
		"[http]\nlocal]\nurl = 'mqtt://a'",
		"[http]\n【cloud】\nurl = 'mqtt://a'",
		"[clouds]\nurl = 'mqtt://a'",
	} {
		if _, err := loadToRun(t, text); err == nil {
			t.Errorf("%q starts", text)
		}
	}
}
