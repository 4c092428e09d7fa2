// Package bom reads text that an editor may have saved with a byte-order mark.
package bom

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode gives the UTF-8 of text that has a mark, without it, and any other text as it is.
// Damage is passed on, for the text's reader to name.
func Decode[Text string | []byte](text Text) Text {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), []byte(text))
	return Text(decoded)
}
