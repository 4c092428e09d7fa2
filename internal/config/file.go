package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

const maxFileSize = 1 << 20

// file is the configuration as written; nil is a key left out.
type file struct {
	ID       *string      `toml:"id"`
	Timezone *string      `toml:"timezone"`
	StateDir *string      `toml:"state_dir"`
	Local    localSection `toml:"local"`
	Retry    retrySection `toml:"retry"`
}

type localSection struct {
	connectionKeys
	Listen *string `toml:"listen"`
	URL    *string `toml:"url"`
	QoS    int64   `toml:"qos"`
}

// connectionKeys belong in any section that names a broker.
type connectionKeys struct {
	ClientID     string `toml:"client_id"`
	Username     string `toml:"username"`
	PasswordFile string `toml:"password_file"`
}

type retrySection struct {
	First *string `toml:"first"`
	Max   *string `toml:"max"`
}

// tomlType is a type as toml.MetaData names it.
type tomlType string

const (
	tomlString  tomlType = "String"
	tomlInteger tomlType = "Integer"
	tomlTable   tomlType = "Hash"
)

type key struct {
	section, name string
	kind          tomlType
	example       string
}

var keys = []key{
	{"", "id", tomlString, `id = "site-1"`},
	{"", "timezone", tomlString, `timezone = "Asia/Shanghai"`},
	{"", "state_dir", tomlString, `state_dir = "/var/lib/tapwheel"`},
	{"", "local", tomlTable, `[local]`},
	{"local", "listen", tomlString, `listen = "127.0.0.1:1883"`},
	{"local", "url", tomlString, `url = "mqtt://127.0.0.1:1883"`},
	{"local", "qos", tomlInteger, `qos = 0`},
	{"local", "client_id", tomlString, `client_id = "gateway-1"`},
	{"local", "username", tomlString, `username = "gateway"`},
	{"local", "password_file", tomlString, `password_file = "local.password"`},
	{"", "retry", tomlTable, `[retry]`},
	{"retry", "first", tomlString, `first = "2s"`},
	{"retry", "max", tomlString, `max = "5m"`},
}

func (k key) path() string { return strings.TrimPrefix(k.section+"."+k.name, ".") }

func findKey(path string) (key, bool) {
	i := slices.IndexFunc(keys, func(k key) bool { return strings.EqualFold(k.path(), path) })
	if i < 0 {
		return key{}, false
	}
	return keys[i], true
}

func readSmallFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if len(content) > maxFileSize {
		return "", fmt.Errorf("%s is larger than 1 MiB; check that it is the right file", path)
	}
	return string(content), err
}

func decode(text string) (f file, err error) {
	var document toml.Primitive
	meta, err := toml.Decode(text, &document)
	if err != nil {
		return f, syntaxError(err)
	}
	if err := checkKeys(&meta); err != nil {
		return f, err
	}
	err = meta.PrimitiveDecode(document, &f)
	return f, err
}

// checkKeys refuses what the decoder would ignore, settle at random, or
// describe in terms of Go types.
func checkKeys(meta *toml.MetaData) error {
	seen := map[key]bool{}
	for _, written := range meta.Keys() {
		k, known := findKey(written.String())
		switch {
		case !known:
			return fmt.Errorf("%.80s: unknown key; %s", written, adviceOn(written))
		case seen[k]:
			return fmt.Errorf("%s: appears twice; keep one", k.path())
		case tomlType(meta.Type(written...)) != k.kind:
			return fmt.Errorf("%s: is the wrong kind of value; write it like %s", k.path(), k.example)
		}
		seen[k] = true
	}
	return nil
}

func adviceOn(unknown toml.Key) string {
	name := strings.ToLower(unknown[len(unknown)-1])
	if name == "password" {
		return "put the password in a file of its own, and name that in local.password_file"
	}
	section := ""
	if k, known := findKey(unknown[0]); known && k.kind == tomlTable {
		section = k.name
	}
	var siblings []string
	for _, k := range keys {
		switch {
		case k.section == section:
			siblings = append(siblings, k.name)
		case k.name == name && k.section == "":
			return "move it above the first [section]"
		case k.name == name:
			return "move it under [" + k.section + "]"
		}
	}
	return "the keys here are " + strings.Join(siblings, ", ")
}

// syntaxError words the error afresh, because the parser's quotes the input.
func syntaxError(err error) error {
	parse, _ := errors.AsType[toml.ParseError](err)
	says := func(words string) bool { return strings.Contains(parse.Message, words) }
	where := fmt.Sprintf("line %d", parse.Position.Line)
	k, known := findKey(parse.LastKey)
	example := `id = "site-1"`
	if known && k.kind != tomlTable {
		where, example = where+": "+k.path(), k.example
	}
	switch {
	case says("UTF-16") || says("UTF-8"):
		return fmt.Errorf("%s: not UTF-8 text; save the file as UTF-8", where)
	case says("control character"):
		return fmt.Errorf("%s: has a control character; save the file as plain UTF-8 text, with LF or CRLF line ends", where)
	case says("already"):
		return fmt.Errorf("%s: repeats an earlier key or section; keep one", where)
	case says("escape"):
		return fmt.Errorf("%s: has a backslash in double quotes; use single quotes", where)
	}
	return fmt.Errorf("%s: not valid TOML; write one key a line, with plain spaces and straight quotes, like %s", where, example)
}
