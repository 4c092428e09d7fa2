package sheet

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/tapwheel/tapwheel/schedule"
)

// excelDigits is how many digits Excel keeps of a number.
const excelDigits = 15

var (
	storedNumber = regexp.MustCompile(`^-?\d+(\.\d+)?([Ee][+-]?\d+)?$`)
	shownDate    = regexp.MustCompile(`\d[-/:年月]|[A-Za-z]{3}-\d`)

	errNoWorkbook = errors.New("the file is damaged, or not an Excel workbook; save it again as .xlsx or CSV")
)

// worksheet is one tab of a workbook.
type worksheet struct {
	*grid
	book *excelize.File
	name string
}

func readXLSX(content []byte, o Options) (*grid, error) {
	if err := checkArchive(content); err != nil {
		return nil, err
	}
	// With both limits equal, nothing is unpacked to the disk.
	book, err := excelize.OpenReader(bytes.NewReader(content), excelize.Options{UnzipSizeLimit: MaxUnzippedBytes, UnzipXMLSizeLimit: MaxUnzippedBytes})
	if err != nil {
		return nil, errNoWorkbook
	}
	defer book.Close()
	has := surveyOf(book)
	if has.rows > MaxRows {
		return nil, errTooManyRows
	}
	if has.merges > MaxMerges { // the library compares every pair
		return nil, fmt.Errorf("the workbook has over %d merged cells; split it, or unmerge and fill them", MaxMerges)
	}
	w, err := chooseWorksheet(book, o)
	if err != nil {
		return nil, err
	}
	var merges []excelize.MergeCell
	if has.merges > 0 {
		merges, err = w.takeMerges()
	}
	if has.formulas && err == nil {
		err = w.checkFormulas()
	}
	if err != nil {
		return nil, err
	}
	if w.readNumbers() != nil {
		return nil, errNoWorkbook
	}
	w.fillDown(merges)
	return w.grid, nil
}

func checkArchive(content []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return errNoWorkbook
	}
	left := uint64(MaxUnzippedBytes)
	for _, part := range archive.File {
		if part.UncompressedSize64 > left {
			return fmt.Errorf("the workbook unzips to over %d MiB; split it, or save it as CSV", MaxUnzippedBytes>>20)
		}
		left -= part.UncompressedSize64
	}
	return nil
}

// survey is what a workbook's XML shows at a glance. It lets one that is too
// large be refused unparsed, and spares most others a second parse.
type survey struct {
	rows, merges int
	formulas     bool
}

func surveyOf(book *excelize.File) (s survey) {
	for _, part := range book.Pkg.Range {
		content, _ := part.([]byte)
		s.merges += bytes.Count(content, []byte("mergeCell "))
		s.formulas = s.formulas || bytes.Contains(content, []byte("</f>"))
		for xml := range bytes.SplitSeq(content, []byte("</row>")) {
			if bytes.Contains(xml, []byte("</v>")) || bytes.Contains(xml, []byte("</is>")) {
				s.rows++
			}
		}
	}
	return s
}

// chooseWorksheet reads the one visible tab that has rows under a header.
func chooseWorksheet(book *excelize.File, o Options) (worksheet, error) {
	var chosen worksheet
	most := -1
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); !visible {
			continue
		}
		w := worksheet{&grid{progress: o.Progress, damaged: map[position]error{}}, book, name}
		if err := w.addRows(); err != nil {
			return w, err
		}
		header, named := findHeader(w.rows)
		if header+1 >= len(w.rows) {
			named = min(named, 1) // an empty form is no rival
		}
		if named > 1 && most > 1 {
			return w, fmt.Errorf("the tabs %q and %q both list devices; put them on one tab, or hide one", chosen.name, name)
		}
		if named > most {
			chosen, most = w, named
		}
	}
	if chosen.grid == nil {
		return chosen, errNoWorkbook
	}
	return chosen, nil
}

func (w worksheet) addRows() error {
	rows, err := w.book.Rows(w.name)
	if err != nil {
		return errNoWorkbook
	}
	defer rows.Close()
	for number := 1; rows.Next(); number++ {
		cells, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return errNoWorkbook
		}
		if err := w.add(number, cells); err != nil {
			return err
		}
	}
	if rows.Error() != nil {
		return errNoWorkbook
	}
	return nil
}

// takeMerges gives the merged cells and splits them, as they slow every look at a cell.
func (w worksheet) takeMerges() ([]excelize.MergeCell, error) {
	merges, err := w.book.GetMergeCells(w.name, true)
	if err != nil || w.book.UnmergeCell(w.name, "A1", "XFD1048576") != nil {
		return nil, errNoWorkbook
	}
	return merges, nil
}

// fillDown gives a merged cell's text to each row that it spans.
func (w worksheet) fillDown(merges []excelize.MergeCell) {
	header, _ := findHeader(w.rows)
	for _, merge := range merges {
		column, top, _ := excelize.CellNameToCoordinates(merge.GetStartAxis()) // GetMergeCells has checked both
		_, bottom, _ := excelize.CellNameToCoordinates(merge.GetEndAxis())
		first := sort.Search(len(w.rows), func(i int) bool { return w.rows[i].number >= top })
		if first <= header || first == len(w.rows) || w.rows[first].number != top || w.rows[first].cell(column-1) == "" {
			continue
		}
		for i := first + 1; i < len(w.rows) && w.rows[i].number <= bottom; i++ {
			r := &w.rows[i]
			r.cells = append(r.cells, make([]string, max(0, column-len(r.cells)))...)
			r.cells[column-1] = w.rows[first].cells[column-1]
		}
	}
}

// checkFormulas refuses one that a script wrote with no result, as it would pass for a blank.
func (w worksheet) checkFormulas() error {
	header, named := findHeader(w.rows)
	if named == 0 {
		return nil
	}
	for _, r := range w.rows[header+1:] {
		for index, title := range w.rows[header].cells {
			if r.cell(index) != "" || columnOf(title) == remark {
				continue
			}
			cell, _ := excelize.CoordinatesToCellName(index+1, r.number) // both are within the tab
			if kind, _ := w.book.GetCellType(w.name, cell); kind == excelize.CellTypeFormula {
				continue // its result is empty text
			}
			if text, _ := w.book.GetCellFormula(w.name, cell); text != "" {
				return Problem{r.number, label(index, title), "the formula has no result yet; open the file in Excel and save it"}
			}
		}
	}
	return nil
}

// readNumbers turns each number that is stored into the text that was meant.
func (w worksheet) readNumbers() error {
	header, named := findHeader(w.rows)
	if named == 0 {
		return nil
	}
	for index, title := range w.rows[header].cells {
		column := columnOf(title)
		for _, r := range w.rows[header+1:] {
			if !storedNumber.MatchString(r.cell(index)) {
				continue
			}
			number, _ := strconv.ParseFloat(r.cells[index], 64) // too large a number is infinite
			switch column {
			case "", remark, Enabled, Watts:
			case On, Off:
				if seconds := math.Round(number * float64(schedule.EndOfDay)); seconds >= 0 && seconds <= float64(schedule.EndOfDay) {
					r.cells[index] = schedule.TimeOfDay(seconds).String()
				}
			default:
				if err := w.readDigits(r, index, number); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// readDigits mends a cell that stands for text, if it is stored as a number.
func (w worksheet) readDigits(r row, index int, number float64) error {
	cell, _ := excelize.CoordinatesToCellName(index+1, r.number) // it was read from there
	kind, err := w.book.GetCellType(w.name, cell)
	if err != nil || kind != excelize.CellTypeNumber && kind != excelize.CellTypeUnset {
		return err
	}
	shown, err := w.book.GetCellValue(w.name, cell)
	digits := strconv.FormatFloat(number, 'f', -1, 64)
	switch {
	case math.Abs(number) >= math.Pow10(excelDigits):
		w.damaged[position{r.number, index}] = lostDigits(digits)
	case shownDate.MatchString(shown):
		w.damaged[position{r.number, index}] = fmt.Errorf("a spreadsheet turned this into the date or time %.32q; format the column as text and type it again", shown)
	case strings.TrimLeft(shown, "0") == digits:
		digits = shown // its format shows leading zeros
	}
	r.cells[index] = digits
	return err
}
