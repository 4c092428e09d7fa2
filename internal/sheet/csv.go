package sheet

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// CheckEncoding reports why a name cannot be [Options.Encoding].
func CheckEncoding(name string) error {
	_, err := decoder(name)
	return err
}

func decoder(name string) (transform.Transformer, error) {
	if name == "" {
		return transform.Nop, nil
	}
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("%.32q is not an encoding; give one such as gb18030, big5 or windows-1252", name)
	}
	return encoding.NewDecoder(), nil
}

func decode(content []byte, encoding string) (string, error) {
	named, err := decoder(encoding)
	if err != nil {
		return "", err
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(named), content)
	text := string(decoded)
	switch damaged := err != nil || !utf8.ValidString(text) || strings.ContainsRune(text, 0); {
	case encoding == "" && damaged:
		return "", errors.New("the file is not UTF-8 text; name its encoding, as in --encoding gb18030 for Excel in China, or save it as .xlsx")
	case encoding != "" && (damaged || strings.ContainsRune(text, utf8.RuneError)):
		return "", fmt.Errorf("the file is not %s text; name another --encoding, or save it as .xlsx", encoding)
	}
	return text, nil
}

// separatorLine tells Excel the separator. Excel does not count it as a row.
var separatorLine = regexp.MustCompile(`^"?sep=[,;\t]"?\n`)

func readCSV(content []byte, o Options) (*grid, error) {
	text, err := decode(content, o.Encoding)
	if err != nil {
		return nil, err
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	text = text[len(separatorLine.FindString(text)):]
	if err := checkLines(text); err != nil {
		return nil, err
	}
	separator, most := ',', 0
	for _, candidate := range ",;\t" {
		var top grid
		_ = top.addCSV(text, candidate, maxTitleRows+1) // a wrong separator may well fail
		if _, named := findHeader(top.rows); named > most {
			separator, most = candidate, named
		}
	}
	g := &grid{progress: o.Progress}
	return g, g.addCSV(text, separator, MaxRows+1)
}

// checkLines refuses a file that is past the limits before any of it is parsed.
func checkLines(text string) error {
	filled := 0
	for line := range strings.Lines(text) {
		if len(line) > maxLineBytes {
			return fmt.Errorf("a line has over %d KiB, so this is not a sheet; give a CSV or .xlsx file", maxLineBytes>>10)
		}
		if strings.TrimLeft(line, ",;\t\" \n") != "" {
			filled++
		}
	}
	if filled > MaxRows {
		return errTooManyRows
	}
	return nil
}

// addCSV adds rows until the grid has limit of them.
func (g *grid) addCSV(text string, separator rune, limit int) error {
	records := csv.NewReader(strings.NewReader(text))
	records.Comma, records.FieldsPerRecord, records.ReuseRecord = separator, -1, true
	records.TrimLeadingSpace = separator != '\t'
	folds := 0 // line breaks inside cells, which start no row
	for len(g.rows) < limit {
		cells, err := records.Read()
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			return Problem{Row: malformed.StartLine - folds, Column: label(len(cells), ""),
				Message: `a quotation mark is out of place or never closed; put the whole cell in "quotes", and double any inside it`}
		} else if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		line, _ := records.FieldPos(0)
		number := line - folds
		for _, cell := range cells {
			folds += strings.Count(cell, "\n")
		}
		if err := g.add(number, cells); err != nil {
			return err
		}
	}
	return nil
}

// WriteCSV writes UTF-8 with a byte-order mark, without which Excel misreads Chinese.
func WriteCSV(w io.Writer, s Sheet) error { return WriteRows(w, s.lines(ForCSV)) }

// WriteRows is WriteCSV for any cells. Users' text in them must have passed through [ForCSV].
func WriteRows(w io.Writer, rows iter.Seq[[]string]) error {
	buffer := bufio.NewWriter(w)
	_, _ = buffer.WriteString("\uFEFF") // a failure lasts until Flush
	records := csv.NewWriter(buffer)
	for cells := range rows {
		if err := records.Write(cells); err != nil {
			return err
		}
	}
	records.Flush()
	return buffer.Flush()
}
