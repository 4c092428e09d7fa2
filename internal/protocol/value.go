package protocol

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/words"
)

// How many bytes of a sender's text an error repeats, and of an error in all.
const (
	maxName    = 64
	maxMessage = 600
)

// parsing is the reading of one request. It keeps the first thing found wrong;
// readers carry on with zero values after that, so they need no checks of their own.
type parsing struct {
	err    *api.Error
	queued bool
}

// value is a piece of valid JSON and its place in the request. One that is
// missing or null reads as the zero value.
type value struct {
	path    string // such as items[2].windows[0].on
	raw     json.RawMessage
	parsing *parsing
}

// kind is a JSON type.
type kind string

const (
	kindNull   kind = "null"
	kindText   kind = "string"
	kindNumber kind = "number"
	kindBool   kind = "boolean"
	kindList   kind = "list"
	kindObject kind = "object"
)

func (k kind) Phrase() words.Phrase { return words.Say("json." + words.Kind(k)) }

func (v value) kind() kind {
	raw := bytes.TrimSpace(v.raw)
	if len(raw) == 0 {
		return kindNull
	}
	switch raw[0] {
	case 'n':
		return kindNull
	case '"':
		return kindText
	case 't', 'f':
		return kindBool
	case '[':
		return kindList
	case '{':
		return kindObject
	}
	return kindNumber
}

func (v value) given() bool { return v.kind() != kindNull }

func (v value) refuse(code api.Code, cause words.Phrase) {
	if v.parsing.err == nil {
		v.parsing.err = api.Refuse(code, v.path, cause)
		v.parsing.err.Message = clip(v.parsing.err.Message, maxMessage)
	}
}

// check blames v for an error, if there is one.
func (v value) check(err error) {
	if err != nil {
		v.refuse(api.CodeInvalid, words.Of(err))
	}
}

func (v value) fail(text words.Kind, args ...any) { v.check(words.Say(text, args...)) }

// decode fills into from a value of the wanted kind, and refuses any other.
func (v value) decode(want kind, into any) {
	if got := v.kind(); got != want && got != kindNull {
		v.fail("json.wrong_type", want, v.describe())
	} else if got == want {
		v.check(json.Unmarshal(v.raw, into))
	}
}

func (v value) describe() words.Phrase {
	switch kind := v.kind(); kind {
	case kindText:
		return words.Say("json.this_string", clip(v.text(), maxName))
	case kindNumber, kindBool:
		return words.Verbatim(clip(string(bytes.TrimSpace(v.raw)), maxName))
	default:
		return kind.Phrase()
	}
}

func (v value) text() (text string) {
	v.decode(kindText, &text)
	return text
}

// textOrDigits also takes a whole number of any length, digit for digit.
func (v value) textOrDigits() string {
	if v.kind() != kindNumber {
		return v.text()
	}
	if strings.Trim(string(v.raw), "0123456789") != "" {
		v.fail("json.rounded", v.describe())
		return ""
	}
	return string(v.raw)
}

func (v value) boolOr(otherwise bool) bool {
	v.decode(kindBool, &otherwise)
	return otherwise
}

// wholeNumber gives nil for a value that is not there.
func (v value) wholeNumber() *int64 {
	if !v.given() {
		return nil
	}
	n, err := strconv.ParseInt(string(v.raw), 10, 64)
	if err != nil || n < 0 {
		v.fail("json.whole_number", v.describe())
	}
	return &n
}

// instant gives the zero time for a value that is not there.
func (v value) instant() time.Time {
	if !v.given() {
		return time.Time{}
	}
	t, err := time.Parse(time.RFC3339, strings.ToUpper(strings.TrimSpace(v.text())))
	if err != nil || t.Year() < 1970 || t.Year() > 2200 {
		v.fail("json.instant", v.describe())
	}
	return t.UTC()
}

func (v value) list(limit int) []value {
	var raws []json.RawMessage
	v.decode(kindList, &raws)
	if len(raws) > limit {
		v.refuse(api.CodeTooLarge, words.Say("json.long_list", len(raws), limit))
		return nil
	}
	entries := make([]value, len(raws))
	for i, raw := range raws {
		entries[i] = value{path: v.path + "[" + strconv.Itoa(i) + "]", raw: raw, parsing: v.parsing}
	}
	return entries
}

// oneOf reads a word from a fixed set, in any letter case.
func oneOf[T ~string](v value, otherwise T, choices ...T) T {
	if !v.given() {
		return otherwise
	}
	text := strings.TrimSpace(v.text())
	quoted := make([]string, len(choices))
	for i, word := range choices {
		if strings.EqualFold(text, string(word)) {
			return word
		}
		quoted[i] = quote(string(word))
	}
	v.fail("json.choice", quote(text), words.Join("list.or", quoted))
	return otherwise
}

// parsed hands text, which was read from v, to a parser, and blames v for an error.
func parsed[T any](v value, text string, parse func(string) (T, error)) T {
	result, err := parse(text)
	v.check(err)
	return result
}

func quote(text string) string { return strconv.Quote(clip(text, maxName)) }

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "..."
}
