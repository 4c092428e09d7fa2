// Package devices holds what the gateway knows about one switch: what to say
// to it, what its answers mean, and when to say it again. It does no I/O and
// reads no clock.
package devices

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapwheel/tapwheel/words"
)

// ID names a device. It is always safe as one level of an MQTT topic.
type ID string

// GroupName names a set of devices that can share a schedule.
type GroupName string

// CircuitName names a set of devices that share a fuse.
type CircuitName string

// MaxNameLength is the most characters an id may have.
const MaxNameLength = 64

// CheckName reports why text cannot be the id of a device or of anything else
// that requests name.
func CheckName(text string) error {
	if text == "" {
		return words.Say("id.empty")
	}
	if n := utf8.RuneCountInString(text); n > MaxNameLength {
		return words.Say("label.length", n, MaxNameLength)
	}
	for i, r := range text {
		// Scripts such as Devanagari write their vowels as marks on a letter.
		isMark := i > 0 && unicode.IsMark(r)
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && !isMark && !strings.ContainsRune("_-.:", r) {
			return words.Say("id.character", text, strconv.QuoteRune(r))
		}
	}
	return nil
}

// MaxLabelLength is the most characters in a device's name, a note or a label.
const MaxLabelLength = 200

// MaxWatts is the highest rated power of a device.
const MaxWatts = 100_000

// CheckLabel reports why text cannot be shown as one plain line.
func CheckLabel(text string) error {
	if n := utf8.RuneCountInString(text); n > MaxLabelLength {
		return words.Say("label.length", n, MaxLabelLength)
	}
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) }) {
		return words.Say("label.control")
	}
	return nil
}
