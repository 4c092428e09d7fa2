package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/tapwheel/tapwheel/devices"
)

const maxFileSize = 1 << 20

// file is the configuration as written; nil is a key left out.
//
// It is also the table of keys: to add one, add a field with a toml and an
// example tag. A field is a string, int64, float64, bool or list; a struct is
// a [section], and a map of structs is a family of [section.NAME] tables.
type file struct {
	ID        *string                   `toml:"id" example:"'site-1'"`
	Timezone  *string                   `toml:"timezone" example:"'Asia/Shanghai'"`
	Calendars list                      `toml:"calendars" example:"['school', 'cn']"`
	StateDir  *string                   `toml:"state_dir" example:"'/var/lib/tapwheel'"`
	Local     localSection              `toml:"local"`
	Logins    map[string]loginSection   `toml:"logins"`
	Cloud     *cloudSection             `toml:"cloud"`
	HTTP      httpSection               `toml:"http"`
	Retry     retrySection              `toml:"retry"`
	Button    buttonSection             `toml:"button"`
	Backstop  backstopSection           `toml:"backstop"`
	Ready     readySection              `toml:"ready"`
	Circuits  map[string]circuitSection `toml:"circuits"`
	Profiles  map[string]devices.Spec   `toml:"profiles"`

	HomeAssistant homeAssistantSection     `toml:"home_assistant"`
	Notify        map[string]notifySection `toml:"notify"`
	Heartbeat     heartbeatSection         `toml:"heartbeat"`

	// Only decodeAround sets these.
	lenient  bool
	setAside map[string]error // by section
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
	var document map[string]any
	if _, err := toml.Decode(text, &document); err != nil {
		return f, syntaxError(err)
	}
	if err := cmp.Or(checkDestinationNames(document), rootKey.check(document)); err != nil {
		return f, err
	}
	_, err = toml.Decode(text, &f)
	if refusal, ok := errors.AsType[toml.ParseError](err); ok { // only a profile's extends is left to refuse
		err = fmt.Errorf("%.80s.%s", refusal.LastKey, refusal.Message)
	}
	return f, err
}

// syntaxError words the error afresh, because the parser's quotes the input.
func syntaxError(err error) error {
	parse, _ := errors.AsType[toml.ParseError](err)
	says := func(words string) bool { return strings.Contains(parse.Message, words) }
	where := fmt.Sprintf("line %d", parse.Position.Line)
	k, known := rootKey.find(strings.Split(parse.LastKey, "."))
	example := `id = "site-1"`
	if known && !k.isTable() {
		where, example = where+": "+k.path.String(), k.example()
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
