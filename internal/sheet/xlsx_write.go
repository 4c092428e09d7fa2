package sheet

import (
	"io"
	"slices"

	"github.com/mattn/go-runewidth"

	"github.com/tapwheel/tapwheel/internal/workbook"
)

// WriteXLSX writes a workbook whose columns are all formatted as text.
func WriteXLSX(w io.Writer, s Sheet) error {
	const narrowest, widest = 10, 50
	lines := slices.Collect(s.lines(forWorkbook))
	widths := slices.Repeat([]int{narrowest}, len(lines[0]))
	for _, cells := range lines {
		for i, cell := range cells {
			widths[i] = min(max(widths[i], runewidth.StringWidth(cell)+2), widest)
		}
	}
	return workbook.Write(w, lines, widths)
}
