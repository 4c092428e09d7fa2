package sheet

import (
	"cmp"
	"io"
	"slices"
	"strconv"

	"github.com/mattn/go-runewidth"
	"github.com/xuri/excelize/v2"
)

// WriteXLSX writes a workbook whose columns are all formatted as text, so that
// Excel alters neither what is there nor what is typed later.
func WriteXLSX(w io.Writer, s Sheet) error {
	const textFormat, narrowest, widest = 49, 10, 50
	book := excelize.NewFile()
	defer book.Close()
	text, err := book.NewStyle(&excelize.Style{NumFmt: textFormat})
	if err != nil {
		return err
	}
	stream, err := book.NewStreamWriter(book.GetSheetName(0))
	if err != nil {
		return err
	}
	lines := slices.Collect(s.lines(forWorkbook))
	for i := range lines[0] {
		width := narrowest
		for _, cells := range lines {
			width = max(width, runewidth.StringWidth(cells[i])+2)
		}
		err = cmp.Or(err, stream.SetColWidth(i+1, i+1, float64(min(width, widest))), stream.SetColStyle(i+1, i+1, text))
	}
	err = cmp.Or(err, stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}))
	for n, cells := range lines {
		values := make([]any, len(cells))
		for i, cell := range cells {
			if cell != "" {
				values[i] = excelize.Cell{StyleID: text, Value: cell}
			}
		}
		err = cmp.Or(err, stream.SetRow("A"+strconv.Itoa(n+1), values))
	}
	if err = cmp.Or(err, stream.Flush()); err != nil {
		return err
	}
	return book.Write(w)
}
