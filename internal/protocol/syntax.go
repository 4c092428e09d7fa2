package protocol

import (
	"bytes"
	"encoding/json"
	"errors"
	"iter"
	"unicode/utf8"

	"github.com/tapwheel/tapwheel/gateway/api"
)

// checkSyntax accepts exactly one JSON value, in UTF-8.
func checkSyntax(text []byte) *api.Error {
	if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return api.Refusal(api.CodeInvalid, "", "json.encoding")
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return api.Refusal(api.CodeInvalid, "", "json.empty")
	}
	syntax, malformed := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage)))
	if !malformed {
		return nil
	}
	at := max(int(syntax.Offset)-1, 0)
	before := text[:at]
	line := 1 + bytes.Count(before, []byte("\n"))
	column := 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	cause := syntax.Error()
	if r, size := utf8.DecodeRune(text[at:]); size > 1 {
		// The decoder would name only the first byte of a curly quote or a full-width comma.
		cause = "unexpected " + quote(string(r))
	}
	return api.Refusal(api.CodeInvalid, "", "json.syntax",
		line, column, cause)
}

// members yields an object's keys and values in order, repeats included. It
// stops at the first thing that is not JSON.
func members(text []byte) iter.Seq2[string, json.RawMessage] {
	return func(yield func(string, json.RawMessage) bool) {
		decoder := json.NewDecoder(bytes.NewReader(text))
		if open, _ := decoder.Token(); open != json.Delim('{') {
			return
		}
		for decoder.More() {
			token, _ := decoder.Token()
			key, isKey := token.(string)
			var raw json.RawMessage
			if !isKey || decoder.Decode(&raw) != nil || !yield(key, raw) {
				return
			}
		}
	}
}
