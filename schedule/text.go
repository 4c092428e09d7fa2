package schedule

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/tapwheel/tapwheel/words"
)

// maxText is the length in bytes of the longest spelling the parsers read.
const maxText = 256

// parseText hands parse the text in lower case, with full-width characters made
// plain, invisible ones removed and spaces single. An error quotes the original.
func parseText[T any](text string, parse func(string) (T, error)) (T, error) {
	if len(text) > maxText {
		var zero T
		return zero, words.Say("spelling.long", fmt.Sprintf("%.20s", text), maxText)
	}
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(text))
	value, err := parse(strings.Join(strings.Fields(plain), " "))
	if err != nil {
		return value, words.Say("spelling.wrong", text, err)
	}
	return value, nil
}

// unmarshalText leaves *into alone unless the text parses.
func unmarshalText[T any](into *T, text []byte, parse func(string) (T, error)) error {
	value, err := parse(string(text))
	if err == nil {
		*into = value
	}
	return err
}

// number reads a few digits that a pattern captured. An absent group is 0.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
