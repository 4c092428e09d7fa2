package workbook

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
)

func TestAnotherProgramReadsWhatWasWritten(t *testing.T) {
	rows := [][]string{{"device", "name", "note"}, {"007", "", `<b>"大厅" & ='x'`}, {" padded ", "_x0041_", "_x0041_x0042_"}}
	var file bytes.Buffer
	if err := Write(&file, rows, []int{10, 20, 30}); err != nil {
		t.Fatal(err)
	}
	book := must(excelize.OpenReader(&file))
	if diff := cmp.Diff(rows, must(book.GetRows("Sheet1"))); diff != "" {
		t.Errorf("(-written +read):\n%s", diff)
	}
	const textFormat = 49
	style, panes := must(book.GetStyle(must(book.GetColStyle("Sheet1", "B")))), must(book.GetPanes("Sheet1"))
	if width := must(book.GetColWidth("Sheet1", "B")); style.NumFmt != textFormat || width != 20 || !panes.Freeze {
		t.Errorf("column B has the format %d and the width %v, under the panes %+v", style.NumFmt, width, panes)
	}
}

func TestEscapesAreReadBack(t *testing.T) {
	for _, text := range []string{"a\x01b\uffff", "_x0041_x0042_", "_x005F_", "_x0041\x01"} {
		if got := unescape(escape(text)); got != text {
			t.Errorf("%q comes back as %q", text, got)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
