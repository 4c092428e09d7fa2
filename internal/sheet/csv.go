package sheet

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tapwheel/tapwheel/words"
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
		return nil, words.Say("sheet.encoding.unknown", clip(name))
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
		return "", words.Say("sheet.encoding.needed")
	case encoding != "" && (damaged || strings.ContainsRune(text, utf8.RuneError)):
		return "", words.Say("sheet.encoding.wrong", encoding)
	}
	return text, nil
}

// separatorLine tells Excel the separator. Excel does not count it as a row.
var separatorLine = regexp.MustCompile(`^"?sep=[,;\t]"?\n`)

func readCSV(content []byte, encoding string, g grid) (*grid, error) {
	text, err := decode(content, encoding)
	if err != nil {
		return nil, err
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	text = text[len(separatorLine.FindString(text)):]
	if err := checkLines(text, *g.allowance); err != nil {
		return nil, err
	}
	separator, most := ',', 0
	for _, candidate := range ",;\t" {
		top := grid{allowance: new(*g.allowance)}
		_ = top.addCSV(text, candidate, maxTitleRows+1) // a wrong separator may well fail
		if _, named := findHeader(top.rows); named > most {
			separator, most = candidate, named
		}
	}
	err = g.addCSV(text, separator, MaxRows+1)
	return &g, err
}

// checkLines refuses a file that is past the limits before any of it is parsed.
func checkLines(text string, trial allowance) error {
	filled := 0
	for line := range strings.Lines(text) {
		if len(line) > maxLineBytes {
			return words.Say("sheet.limit.line", maxLineBytes>>10)
		}
		if strings.TrimLeft(line, ",;\t\" \n") != "" {
			filled++
		}
	}
	return trial.spend(amount{rows: filled})
}

// addCSV adds rows until the grid has limit of them.
func (g *grid) addCSV(text string, separator rune, limit int) error {
	// A row that runs on through many lines is cut short, so that it cannot have millions of cells.
	record := &io.LimitedReader{R: strings.NewReader(text)}
	records := csv.NewReader(record)
	records.Comma, records.FieldsPerRecord, records.ReuseRecord = separator, -1, true
	records.TrimLeadingSpace = separator != '\t'
	folds := 0 // line breaks inside cells, which start no row
	for len(g.rows) < limit {
		record.N = 4 * maxLineBytes
		cells, err := records.Read()
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			return Problem{Row: malformed.StartLine - folds, Column: label(len(cells), ""), Message: words.Say("sheet.cell.quote")}
		} else if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		line, _ := records.FieldPos(0)
		number := line - folds
		if record.N == 0 {
			return Problem{Row: number, Message: words.Say("sheet.limit.line", maxLineBytes>>10)}
		}
		for index, text := range cells {
			folds += strings.Count(text, "\n")
			if err := g.add(number, index, cell{text: text}); err != nil {
				return err
			}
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
