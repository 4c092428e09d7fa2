package config

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDraftKeepsTheRestOfTheFile(t *testing.T) {
	const hash = `"$2a$04$aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"`
	for name, c := range map[string]struct{ before, after string }{
		"empty": {"", "id = \"a\"\n\n[local]\nurl = \"mqtt://b\"\n"},
		"comments": {
			"# The id.\n#id = \"x\"\n[local] # ours\nlisten = '127.0.0.1:1'\n#url = \"x\"\nqos = 1",
			"# The id.\n#id = \"x\"\nid = \"a\"\n[local] # ours\n#url = \"x\"\nurl = \"mqtt://b\"\nqos = 1\n",
		},
		"from Notepad": {"\ufeff[local]\r\nurl = 'mqtt://a'\r\n", "id = \"a\"\r\n[local]\r\nurl = \"mqtt://b\"\r\n"},
		"dotted":       {"local.url = 'mqtt://a'\n", "id = \"a\"\nlocal.url = \"mqtt://b\"\n"},
		"long lists": {
			"id = 'a'\n[logins.\"x.y\"]\npassword_hash = " + hash + "\ntopics = [\n'a/#',\n]\n# Pacing.\n[circuits.east]\n[local]\n",
			"id = 'a'\n# Pacing.\n[circuits.east]\n[local]\nurl = \"mqtt://b\"\n",
		},
		"inline": {"local = {listen = '127.0.0.1:1', qos = 1}\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			d, err := NewDraft("/site/config.toml", c.before)
			if err != nil {
				t.Fatal(err)
			}
			d.Set("a", "id")
			d.Remove("logins")
			d.Remove("local", "listen")
			d.Set("mqtt://b", "local", "url")
			text, _, err := d.Check()
			if refused := err != nil && strings.Contains(err.Error(), "laid out"); refused != (c.after == "") {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.after, text); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
