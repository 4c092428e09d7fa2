package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tapwheel/tapwheel/internal/workbook"
	"github.com/tapwheel/tapwheel/words"
)

// cell is one that holds something.
type cell struct {
	text  string
	index uint8 // of its column
	flaw  flaw
	// A workbook's cell has these, until its text is what it shows.
	kind  workbook.Kind
	style workbook.Style
}

// flaw is why a cell's text is known not to be what was meant.
type flaw uint8

const (
	sound flaw = iota
	digitsLost
	turnedIntoDate
	formulaFailed
	formulaUncomputed
	formatUnknown
)

var flawWords = map[flaw]words.Kind{
	digitsLost: "sheet.cell.rounded", turnedIntoDate: "sheet.cell.date", formulaFailed: "sheet.cell.failed",
	formulaUncomputed: "sheet.cell.uncomputed", formatUnknown: "sheet.cell.format",
}

func (c cell) damage() error {
	if c.flaw == sound {
		return nil
	}
	return words.Say(flawWords[c.flaw], clip(c.text))
}

// row is a row that is not empty, with its cells in order.
type row struct {
	number int
	cells  []cell
	// heading says that it is a title merged across the table.
	heading bool
}

func (r row) find(index int) (at int, found bool) {
	if index < len(r.cells) && int(r.cells[index].index) == index { // no cell before it is blank
		return index, true
	}
	return slices.BinarySearchFunc(r.cells, index, func(c cell, index int) int { return cmp.Compare(int(c.index), index) })
}

func (r row) cell(index int) cell {
	if at, found := r.find(index); found {
		return r.cells[at]
	}
	return cell{}
}

func (r *row) put(c cell) {
	if at, found := r.find(int(c.index)); found {
		r.cells[at] = c
	} else {
		r.cells = slices.Insert(r.cells, at, c)
	}
}

func (r row) repeats(other row) bool {
	return slices.EqualFunc(r.cells, other.cells, func(a, b cell) bool { return a.index == b.index && a.text == b.text })
}

// grid is the text of a file, whatever its format.
type grid struct {
	rows      []row
	allowance *allowance
	progress  func(rows int)
}

// add takes a cell of the last row or of a later one, unless it is blank.
func (g *grid) add(number, index int, c cell) error {
	more := amount{cells: 1, text: len(c.text)}
	if c.text = strings.TrimSpace(c.text); c.text == "" {
		return nil
	}
	if index >= MaxColumns {
		return Problem{Row: number, Message: words.Say("sheet.limit.columns", MaxColumns)}
	}
	if len(g.rows) == 0 || g.rows[len(g.rows)-1].number != number {
		more.rows, g.rows = 1, append(g.rows, row{number: number, cells: make([]cell, 0, g.lastWidth())})
		if g.progress != nil && len(g.rows)%1000 == 0 {
			g.progress(len(g.rows))
		}
	}
	c.index = uint8(index)
	g.rows[len(g.rows)-1].put(c)
	return g.allowance.spend(more)
}

// lastWidth is a good guess at how many cells the next row has.
func (g *grid) lastWidth() int {
	if len(g.rows) == 0 {
		return 0
	}
	return len(g.rows[len(g.rows)-1].cells)
}

// trimInvisible drops the marks that come along with text pasted from a web page.
func trimInvisible(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) })
}

// clip gives as much of a cell as a message quotes.
func clip(text string) string { return fmt.Sprintf("%.32s", text) }
