package protocol

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/gateway"
)

// How many bytes of a sender's text an error repeats, and of an error in all.
const (
	maxName    = 64
	maxMessage = 600
)

// parsing is the reading of one request. It keeps the first thing found wrong;
// readers carry on with zero values after that, so they need no checks of their own.
type parsing struct {
	err    *gateway.Error
	queued bool
}

// value is a piece of valid JSON and its place in the request. One that is
// missing or null reads as the zero value.
type value struct {
	path    string // such as items[2].windows[0].on
	raw     json.RawMessage
	parsing *parsing
}

// kind is a JSON type, as an error message names it.
type kind string

const (
	kindNull   kind = "null"
	kindText   kind = "a string"
	kindNumber kind = "a number"
	kindBool   kind = "true or false"
	kindList   kind = "a list"
	kindObject kind = "an object"
)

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

func (v value) refuse(code gateway.Code, format string, args ...any) {
	if v.parsing.err == nil {
		v.parsing.err = &gateway.Error{Code: code, Field: v.path, Message: clip(fmt.Sprintf(format, args...), maxMessage)}
	}
}

func (v value) fail(format string, args ...any) { v.refuse(gateway.CodeInvalid, format, args...) }

// decode fills into from a value of the wanted kind, and refuses any other.
func (v value) decode(want kind, into any) {
	if got := v.kind(); got != want && got != kindNull {
		v.fail("must be %s, not %s", want, v.describe())
	} else if got == want {
		if err := json.Unmarshal(v.raw, into); err != nil {
			v.fail("%v", err)
		}
	}
}

func (v value) describe() string {
	switch kind := v.kind(); kind {
	case kindText:
		return "the string " + quote(v.text())
	case kindNumber, kindBool:
		return clip(string(bytes.TrimSpace(v.raw)), maxName)
	default:
		return string(kind)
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
		v.fail("%s is not plain digits, and may have been rounded; write it as a string", v.describe())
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
		v.fail("must be a whole number from 0 to 2^63-1, such as 7, not %s", v.describe())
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
		v.fail(`%s is not an instant; write one with its offset, such as "2026-09-01T18:00:00+08:00"`, v.describe())
	}
	return t.UTC()
}

// optional gives nil for a value that is not there.
func optional[T any](v value, read func(value) T) *T {
	if !v.given() {
		return nil
	}
	return new(read(v))
}

func (v value) list(limit int) []value {
	var raws []json.RawMessage
	v.decode(kindList, &raws)
	if len(raws) > limit {
		v.refuse(gateway.CodeTooLarge, "has %d entries; use at most %d", len(raws), limit)
		return nil
	}
	entries := make([]value, len(raws))
	for i, raw := range raws {
		entries[i] = value{path: v.path + "[" + strconv.Itoa(i) + "]", raw: raw, parsing: v.parsing}
	}
	return entries
}

// oneOf reads a word from a fixed set, in any letter case.
func oneOf[T ~string](v value, otherwise T, words ...T) T {
	if !v.given() {
		return otherwise
	}
	text := strings.TrimSpace(v.text())
	quoted := make([]string, len(words))
	for i, word := range words {
		if strings.EqualFold(text, string(word)) {
			return word
		}
		quoted[i] = quote(string(word))
	}
	v.fail("%s is not known; write %s, or leave the key out", quote(text), strings.Join(quoted, " or "))
	return otherwise
}

// parsed hands text, which was read from v, to a parser, and blames v for an error.
func parsed[T any](v value, text string, parse func(string) (T, error)) T {
	result, err := parse(text)
	if err != nil {
		v.fail("%v", err)
	}
	return result
}

func quote(text string) string { return strconv.Quote(clip(text, maxName)) }

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "..."
}
