// Package words is the one catalogue of what tapwheel says to people, in
// English and Chinese. Code makes, passes and stores a [Phrase], which is a kind
// and its arguments, and only whoever shows it picks the language.
//
// Each file in catalog/ holds the texts of one area:
//
//	"device.missing".en = 'there is no device {device:q}'
//	"device.missing".zh = '没有设备{device:q}'
//
// {name} is an argument, {name:q} the same in quotes, and {name|day|days} the
// first word if the argument is 1, else the second. {name:t} translates the
// protocol's own words in it, such as "mon-fri" or "on", by catalog/terms.toml.
package words

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// Kind names a text in the catalogue. Kinds and the names of their arguments
// are stored, so a released one keeps its meaning.
type Kind string

// Phrase is something to say. It is immutable and comparable, prints as
// English, and can be returned as an error. The zero Phrase says nothing.
type Phrase struct {
	kind Kind
	data string // the arguments as a JSON object, the items of a list as an array, or with no kind the text itself
}

// Say makes a phrase. The arguments come in the order in which the English text
// first names them. A Phrase among them stays one, and any other is printed.
func Say(kind Kind, args ...any) Phrase {
	if len(args) == 0 {
		return Phrase{kind: kind} // so that a program which says nothing never reads the catalogue
	}
	var room [4]argument
	named := room[:0]
	for i, name := range catalogue()[kind].names {
		if i < len(args) {
			named = append(named, argument{name, Of(args[i])})
		}
	}
	return withArgs(kind, named)
}

type argument struct {
	name  string
	value Phrase
}

func withArgs(kind Kind, args []argument) Phrase {
	if len(args) == 0 {
		return Phrase{kind: kind}
	}
	slices.SortFunc(args, func(a, b argument) int { return strings.Compare(a.name, b.name) })
	// By hand, since json.Marshal would check each nested phrase again at every level.
	data := make([]byte, 0, 1024)
	for _, arg := range args {
		data = arg.value.appendJSON(append(appendQuoted(append(data, ','), arg.name), ':'))
	}
	data[0] = '{'
	return Phrase{kind, string(append(data, '}'))}
}

func (p Phrase) appendJSON(to []byte) []byte {
	if p.kind == "" {
		return appendQuoted(to, p.data)
	}
	to = appendQuoted(append(to, `{"kind":`...), string(p.kind))
	if p.data != "" {
		to = append(append(to, `,"args":`...), p.data...)
	}
	return append(to, '}')
}

func appendQuoted(to []byte, text string) []byte {
	valid := utf8.ValidString(text)
	for _, b := range []byte(text) {
		if b < ' ' || b == '"' || b == '\\' || !valid {
			quoted, _ := json.Marshal(text) // text always marshals
			return append(to, quoted...)
		}
	}
	return append(append(append(to, '"'), text...), '"')
}

// Verbatim is text that is the same in every language, such as a person's note.
func Verbatim(text string) Phrase { return Phrase{data: text} }

// Term is text made of the protocol's own words, never a person's.
func Term[T ~string](text T) Phrase {
	if text == "" {
		return Phrase{}
	}
	return Say("term", string(text))
}

// Sayer is a value, such as an error of another type, that has a phrase of its own.
type Sayer interface{ Phrase() Phrase }

// Of gives a Phrase or a Sayer's as it is, and anything else as fmt prints it.
func Of(value any) Phrase {
	switch v := value.(type) {
	case nil:
		return Phrase{}
	case string:
		return Verbatim(v)
	case Phrase:
		return v
	case Sayer:
		return v.Phrase()
	}
	return Verbatim(fmt.Sprint(value))
}

// Join puts a separator, such as "list.comma", between the items that say something.
func Join[T any](separator Kind, items []T) Phrase {
	var last Phrase
	data, count := make([]byte, 0, 1024), 0
	for _, item := range items {
		if said := Of(item); !said.IsZero() {
			last, data = said, said.appendJSON(append(data, ','))
			count++
		}
	}
	if count < 2 {
		return last
	}
	data[0] = '['
	return Phrase{separator, string(append(data, ']'))}
}

// List is Join for plain text, which has the same separator in every language.
func List[T any](items []T, separator string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return strings.Join(texts, separator)
}

// Kind is empty for verbatim text.
func (p Phrase) Kind() Kind { return p.kind }

// IsZero says that the phrase says nothing.
func (p Phrase) IsZero() bool { return p == Phrase{} }

// Equal is ==.
func (p Phrase) Equal(other Phrase) bool { return p == other }

func (p Phrase) String() string { return p.In(English) }
func (p Phrase) Error() string  { return p.In(English) }

// In puts the phrase into words. A kind that the catalogue lacks shows as itself, with its arguments.
func (p Phrase) In(language Language) string {
	if p.kind == "" {
		return p.data
	}
	entry, known := catalogue()[p.kind]
	if !known {
		return strings.TrimSpace(string(p.kind) + " " + p.data)
	}
	args := gjson.Parse(p.data)
	if !args.IsArray() {
		return fill(entry.in(language), language, args)
	}
	var items []string
	for _, item := range args.ForEach {
		items = append(items, phraseAt(item).In(language))
	}
	return strings.Join(items, fill(entry.in(language), language, gjson.Result{})) // a separator's text without its arguments
}

// phraseAt reads an argument or an item, which appendJSON wrote.
func phraseAt(value gjson.Result) Phrase {
	if !value.IsObject() {
		return Verbatim(value.Str)
	}
	return Phrase{Kind(value.Get("kind").Str), value.Get("args").Raw}
}

// MarshalJSON writes verbatim text as a string, and otherwise {"kind", "args"}.
func (p Phrase) MarshalJSON() ([]byte, error) {
	return p.appendJSON(make([]byte, 0, len(p.data)+64)), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (p *Phrase) UnmarshalJSON(data []byte) error {
	*p = rewritten(gjson.ParseBytes(data))
	return nil
}

// rewritten spells a phrase as Say and Join do, whatever escapes its JSON has gained, so that it equals theirs.
func rewritten(value gjson.Result) Phrase {
	if !value.IsObject() {
		return Verbatim(value.Str)
	}
	kind, list := Kind(value.Get("kind").Str), value.Get("args")
	var args []argument
	var items []Phrase
	for name, arg := range list.ForEach {
		if list.IsArray() {
			items = append(items, rewritten(arg))
		} else {
			args = append(args, argument{name.Str, rewritten(arg)})
		}
	}
	if items != nil {
		return Join(kind, items)
	}
	return withArgs(kind, args)
}
