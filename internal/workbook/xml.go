package workbook

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

// maxPieceBytes bounds a tag, or a whole cell, which in Excel has at most 32,767 characters.
const maxPieceBytes = 512 << 10

// scanner gives a part's tokens. Unlike [xml.Decoder.Token], it keeps no stack of open elements.
type scanner struct {
	decoder *xml.Decoder
	piece   io.LimitedReader
	depth   int
}

// walk visits each element of a part that visit itself does not consume. A part
// can be walked once, so the work cannot exceed the unzipped size.
func (b *Book) walk(part string, visit func(*scanner, xml.StartElement) error) error {
	file := b.unread[part]
	if file == nil {
		return ErrDamaged
	}
	delete(b.unread, part)
	content, err := file.Open()
	if err != nil {
		return ErrDamaged
	}
	defer content.Close()
	s := &scanner{piece: io.LimitedReader{R: content}}
	s.decoder = xml.NewDecoder(&s.piece)
	for {
		s.piece.N = maxPieceBytes
		token, err := s.next()
		if start, ok := token.(xml.StartElement); ok {
			err = visit(s, start)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// next gives io.EOF only at the end of a whole part.
func (s *scanner) next() (xml.Token, error) {
	token, err := s.decoder.RawToken()
	switch token.(type) {
	case xml.StartElement:
		s.depth++
	case xml.EndElement:
		s.depth--
	}
	if err != nil && (!errors.Is(err, io.EOF) || s.depth != 0 || s.piece.N == 0) {
		return nil, ErrDamaged
	}
	return token, err
}

// text consumes a cell or a shared string. It gives the value without its
// phonetic guides, and whether there is a formula.
func (s *scanner) text() (text string, formula bool, err error) {
	var value strings.Builder
	wanted, phonetic, inline := false, false, false
	for depth := s.depth; s.depth >= depth; {
		token, err := s.next()
		if err != nil {
			return "", false, ErrDamaged
		}
		switch t := token.(type) {
		case xml.StartElement:
			name := t.Name.Local
			if name == "is" {
				inline = true
				value.Reset()
			}
			formula, phonetic = formula || name == "f", phonetic || name == "rPh"
			wanted = name == "v" && !inline || name == "t" && !phonetic
		case xml.EndElement:
			wanted, phonetic = false, phonetic && t.Name.Local != "rPh"
		case xml.CharData:
			if wanted {
				value.Write(t)
			}
		}
	}
	return unescape(value.String()), formula, nil
}

// escapes is how a workbook writes the UTF-16 units that XML cannot hold.
var escapes = regexp.MustCompile(`(_x[[:xdigit:]]{4}_)+`)

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapes.ReplaceAllStringFunc(text, func(run string) string {
		var units []uint16
		for digits := range strings.FieldsFuncSeq(run, func(r rune) bool { return r == '_' || r == 'x' }) {
			unit, _ := strconv.ParseUint(digits, 16, 16) // it matched
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
