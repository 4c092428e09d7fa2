// Package spelling tells a slip of the finger from another name.
package spelling

import (
	"slices"
	"strings"
	"unicode"
)

// Alike says that two names differ, but only in letter case or by one slip in
// Latin letters. Names that count, as room-1 and room-2 or wing-a and wing-b do, are not alike.
func Alike(first, second string) bool {
	if first == second || max(len(first)-len(second), len(second)-len(first)) > 1 {
		return false
	}
	a, b := []rune(strings.ToLower(first)), []rune(strings.ToLower(second))
	length, at := min(len(a), len(b)), 0
	for at < length && a[at] == b[at] {
		at++
	}
	if a, b = a[at:], b[at:]; len(a) < len(b) {
		a, b = b, a
	}
	for len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	counts := func(r rune) bool { return unicode.IsDigit(r) || r > unicode.MaxASCII }
	switch {
	case len(a) == 0:
		return true
	case length < 4 || slices.ContainsFunc(a, counts) || slices.ContainsFunc(b, counts):
		return false
	case len(a) == 1 && len(b) == 1:
		return inWord([]rune(first), at)
	}
	return len(a) == 1 || (len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0])
}

// inWord says that a place has a letter on each side.
func inWord(name []rune, at int) bool {
	return at > 0 && at+1 < len(name) && unicode.IsLetter(name[at-1]) && unicode.IsLetter(name[at+1])
}
