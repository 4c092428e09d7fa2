package devices

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tapwheel/tapwheel/words"
)

// variable is a name in braces in a profile's topic or payload.
type variable string

const (
	noVariable variable = "none"
	varPrefix  variable = "{prefix}"
	varDevice  variable = "{device}"
	varTopic   variable = "{topic}"
	varRoot    variable = "{root}"
	varLeaf    variable = "{leaf}"
	varChannel variable = "{channel}"
	varIndex   variable = "{index}"
	varReason  variable = "{reason}"
	varAt      variable = "{at}"
	varUnix    variable = "{unix}"
	varSeq     variable = "{seq}"
	varUntil   variable = "{until}"
	varSeconds variable = "{seconds}"
)

var (
	// variablePattern finds what was meant as a variable, here or in another
	// template language: {{name}}, ${name}, {name:04d}, and braces around anything but JSON.
	variablePattern = regexp.MustCompile(`\{\{[^{}"':,]+\}\}|\$?\{(?:[^{}"':,]*[\pL\pN_][^{}"':,]*|\w+:%?\d+[dxX])\}`)

	escapedByte = regexp.MustCompile(`\\x[[:xdigit:]]{2}`)
	highByte    = regexp.MustCompile(`[\x{80}-\x{ff}]`)
	controlByte = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x{9f}]`)
	wordPart    = regexp.MustCompile(`[[:alnum:]"]{2}|[[:alpha:]][à-ý]`)
)

// checkIsText refuses a binary frame that TOML cannot hold: there "\xA5" is a
// character, which goes out as two bytes, and '\xA5' is four characters.
func checkIsText(text string) error {
	binary := highByte.MatchString(text) && (controlByte.MatchString(text) || !wordPart.MatchString(text))
	if binary || escapedByte.MatchString(text) {
		return fmt.Errorf("%+.40q would not be those bytes on the wire; a payload is UTF-8 text, so a binary protocol needs a bridge that translates it", text)
	}
	return nil
}

// template is text with variables: text[0], variables[0], text[1] and so on.
type template struct {
	text      []string
	variables []variable
}

func parseTemplate(text string, allowed ...variable) (template, error) {
	t := template{text: variablePattern.Split(text, -1)}
	for _, name := range variablePattern.FindAllString(text, -1) {
		if !slices.Contains(allowed, variable(name)) {
			return t, fmt.Errorf("%.40s cannot be used here; the variables are %s", name, allowed)
		}
		t.variables = append(t.variables, variable(name))
	}
	return t, checkIsText(text)
}

// Command is what a device is told.
type Command struct {
	Device ID        `json:"-"`
	Topic  string    `json:"-"`
	State  State     `json:"state"`
	Reason Reason    `json:"reason"`
	At     time.Time `json:"at"`
	// Until lets firmware switch itself off if the gateway dies.
	Until time.Time `json:"until,omitzero"`
	// Seq is its device's. Each payload that has {seq} advances it.
	Seq *Sequence `json:"-"`
}

// Sequence numbers the messages to one device. It is never behind Unix time,
// so it goes on rising after a restart without having been stored.
type Sequence uint32

func (s *Sequence) advance(now time.Time) Sequence {
	next := Sequence(max(1, now.Unix()))
	if s != nil {
		next = max(next, *s+1)
		*s = next
	}
	return next
}

// fill needs no escaping: no id or topic may hold a character that JSON escapes.
func (t template) fill(c *Command) []byte {
	out := append(make([]byte, 0, 128), t.text[0]...)
	var seq Sequence
	for i, v := range t.variables {
		switch v {
		case varSeq:
			if seq == 0 {
				seq = c.Seq.advance(c.At)
			}
			out = strconv.AppendUint(out, uint64(seq), 10)
		case varUnix:
			out = strconv.AppendInt(out, c.At.Unix(), 10)
		case varDevice:
			out = append(out, c.Device...)
		case varTopic:
			out = append(out, c.Topic...)
		case varLeaf:
			out = append(out, path.Base(c.Topic)...)
		case varReason:
			out = append(out, c.Reason...)
		case varAt:
			out = c.At.AppendFormat(out, time.RFC3339)
		case varUntil:
			out = c.Until.AppendFormat(out, time.RFC3339)
		case varSeconds:
			out = strconv.AppendInt(out, max(1, c.Until.Unix()-c.At.Unix()), 10)
		}
		out = append(out, t.text[i+1]...)
	}
	return out
}

// pattern is a topic with one variable, which fills whole levels. A shared topic has none.
type pattern struct {
	before, after string
	variable      variable
}

func parsePattern(text, prefix string, allowed ...variable) (pattern, error) {
	t, err := parseTemplate(strings.ReplaceAll(text, string(varPrefix), prefix), allowed...)
	if err != nil {
		return pattern{}, err
	}
	p := pattern{before: t.text[0], variable: noVariable}
	if len(t.variables) > 1 || (len(t.variables) == 0 && len(allowed) > 0) {
		return p, fmt.Errorf("%.80q must have exactly one of %s, to tell devices apart", text, allowed)
	}
	if len(t.variables) == 1 {
		p.after, p.variable = t.text[1], t.variables[0]
	}
	if !p.shared() && (!strings.HasSuffix("/"+p.before, "/") || !strings.HasPrefix(p.after+"/", "/")) {
		return p, fmt.Errorf("%.80q has %s inside a level; make the whole level part of each device's topic", text, p.variable)
	}
	if strings.ContainsFunc(text, unicode.IsSpace) {
		return p, fmt.Errorf("%.80q has a space, which only a device's own topic may hold; remove it", text)
	}
	return p, checkTopicText(strings.TrimPrefix(p.fill("x"), "/"))
}

func (p pattern) fill(value string) string {
	if p.shared() {
		return p.before
	}
	return p.before + value + p.after
}

func (p pattern) shared() bool { return p.variable == noVariable }

func (p pattern) match(topic string) (value string, ok bool) {
	if p.shared() {
		return "", topic == p.before
	}
	if value, ok = strings.CutPrefix(topic, p.before); ok {
		value, ok = strings.CutSuffix(value, p.after)
	}
	return value, ok && value != ""
}

// filter matches every value of so many levels.
func (p pattern) filter(levels int) string { return p.fill(strings.Repeat("+/", levels-1) + "+") }

const maxTopicBytes = 512

// checkTopicText refuses what could break out of a topic or a JSON string, or
// make a broker hang up.
func checkTopicText(topic string) error {
	unfit := func(r rune) bool {
		return strings.ContainsRune(`+#*>"\{}`, r) || !unicode.IsGraphic(r) || r == utf8.RuneError
	}
	switch at := strings.IndexFunc(topic, unfit); {
	case len(topic) > maxTopicBytes:
		return words.Say("topic.length", len(topic), maxTopicBytes)
	case at >= 0:
		r, _ := utf8.DecodeRuneInString(topic[at:])
		return words.Say("topic.character", fmt.Sprintf("%.80s", topic), strconv.QuoteRune(r))
	case strings.HasPrefix(topic, "$"):
		return words.Say("topic.reserved")
	case strings.Contains("/"+topic+"/", "//"):
		return words.Say("topic.empty_level", fmt.Sprintf("%.80s", topic))
	}
	return nil
}

// Levels counts those of a topic.
func Levels(topic string) int { return strings.Count(topic, "/") + 1 }
