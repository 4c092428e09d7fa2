package devices

import (
	"bytes"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// parseDocument reads a device's message: JSON, or else one text. Only what is then asked for is decoded.
func parseDocument(payload []byte) gjson.Result {
	text := string(bytes.TrimSpace(payload))
	if text == "" || !strings.Contains(`{["`, text[:1]) || !gjson.Valid(text) {
		return gjson.Result{Type: gjson.String, Str: text}
	}
	return gjson.Parse(text)
}

// descend follows a path of keys and indexes, parted by dots.
func descend(value gjson.Result, path string) gjson.Result {
	for key := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		if value.IsObject() {
			value = memberOf(value, key)
		} else if _, err := strconv.ParseUint(key, 10, 0); value.IsArray() && err == nil {
			value = value.Get(key)
		} else {
			return gjson.Result{}
		}
	}
	return value
}

// memberOf takes a key in another letter case too, if that is not ambiguous.
func memberOf(object gjson.Result, key string) gjson.Result {
	var exact, alike gjson.Result
	matches := 0
	for other, value := range object.ForEach {
		if other.Str == key {
			exact = value
		} else if strings.EqualFold(other.Str, key) {
			alike = value
			matches++
		}
	}
	if exact.Exists() || matches > 1 {
		return exact
	}
	return alike
}

// wordsOf gives a value, or a list's values, as text.
func wordsOf(value gjson.Result) iter.Seq[string] {
	return func(yield func(string) bool) {
		one := func(_, item gjson.Result) bool {
			switch item.Type {
			case gjson.Null, gjson.JSON:
				return true
			case gjson.Number:
				return yield(fmt.Sprint(item.Num))
			}
			return yield(strings.TrimSpace(item.String()))
		}
		if value.IsArray() {
			value.ForEach(one)
		} else {
			one(gjson.Result{}, value)
		}
	}
}
