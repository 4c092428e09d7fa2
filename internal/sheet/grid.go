package sheet

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// row is a row that is not empty. Its last cell is not blank.
type row struct {
	number int
	cells  []string
}

func (r row) cell(index int) string {
	if index < len(r.cells) {
		return r.cells[index]
	}
	return ""
}

// grid is the text of a file, whatever its format.
type grid struct {
	rows []row
	// damaged holds the cells whose text is known not to be what was typed.
	damaged  map[position]error
	progress func(rows int)
}

// position is a row's number and a cell's index in it.
type position struct{ row, index int }

var errTooManyRows = fmt.Errorf("the sheet has over %d rows; split it", MaxRows)

// add takes the next row, unless it is empty. It does not keep cells.
func (g *grid) add(number int, cells []string) error {
	used := 0
	for i, cell := range cells {
		if cells[i] = strings.TrimSpace(cell); cells[i] != "" {
			used = i + 1
		}
	}
	switch {
	case used == 0:
		return nil
	case used > MaxColumns:
		return Problem{Row: number, Message: fmt.Sprintf("has over %d columns; delete those on the right", MaxColumns)}
	case len(g.rows) == MaxRows:
		return errTooManyRows
	}
	g.rows = append(g.rows, row{number, slices.Clone(cells[:used])})
	if g.progress != nil && len(g.rows)%1000 == 0 {
		g.progress(len(g.rows))
	}
	return nil
}

// trimInvisible drops the marks that come along with text pasted from a web page.
func trimInvisible(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}
