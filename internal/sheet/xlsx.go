package sheet

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/tapwheel/tapwheel/internal/workbook"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// excelDigits is how many digits Excel keeps of a number.
const excelDigits = 15

// worksheet is one tab of a workbook.
type worksheet struct {
	grid
	book   *workbook.Book
	name   string
	merges []workbook.Range
}

// Cell takes the tab's next cell.
func (w *worksheet) Cell(c workbook.Cell) error {
	return w.add(c.Row, c.Column-1, cell{text: c.Value, kind: c.Kind, style: c.Style})
}

// Merge takes a block of merged cells.
func (w *worksheet) Merge(block workbook.Range) error {
	w.merges = append(w.merges, block)
	return w.allowance.spend(amount{cells: 1})
}

func readXLSX(content []byte, empty grid) (*grid, error) {
	a := empty.allowance
	w, err := chooseWorksheet(content, empty)
	switch {
	case errors.Is(err, workbook.ErrDamaged):
		return nil, words.Say("sheet.file.damaged")
	case errors.Is(err, workbook.ErrUnzipped):
		return nil, a.exceeded("sheet.limit.unzipped", a.workbook.UnzippedBytes>>20)
	case errors.Is(err, workbook.ErrTables):
		return nil, a.exceeded("sheet.limit.tables")
	case err != nil:
		return nil, err
	}
	at, named := findHeader(w.rows)
	if named == 0 {
		return &w.grid, nil
	}
	t := table{header: w.rows[at], rows: w.rows[at+1:]}
	for _, title := range t.header.cells {
		t.columns[title.index] = columnOf(title.text)
	}
	if err := w.showCells(&t); err != nil {
		return nil, err
	}
	for _, block := range w.merges {
		t.markHeading(block)
	}
	return &w.grid, w.fillDown(&t)
}

// chooseWorksheet reads the one visible tab that has rows under a header.
func chooseWorksheet(content []byte, empty grid) (*worksheet, error) {
	book, err := workbook.Open(content, empty.allowance.workbook)
	if err != nil {
		return nil, err
	}
	var chosen *worksheet
	most := -1
	for _, tab := range book.Tabs {
		w := &worksheet{grid: empty, book: book, name: tab.Name}
		if err := book.Read(tab, w); err != nil {
			return nil, err
		}
		header, named := findHeader(w.rows)
		if header+1 >= len(w.rows) {
			named = min(named, 1) // an empty form is no rival
		}
		if named > 1 && most > 1 {
			return nil, words.Say("sheet.file.tabs", clip(chosen.name), clip(tab.Name))
		}
		if named > most {
			chosen, most = w, named
		}
	}
	if chosen == nil {
		return nil, workbook.ErrDamaged
	}
	return chosen, nil
}

// table is a worksheet's header, and the rows below it.
type table struct {
	header  row
	columns [MaxColumns]Column
	rows    []row
}

// from gives the rows from a block's first, if the block shows something.
func (t *table) from(block workbook.Range) []row {
	first := sort.Search(len(t.rows), func(i int) bool { return t.rows[i].number >= block.Top })
	if first == len(t.rows) || t.rows[first].number != block.Top || t.rows[first].cell(block.Left-1).text == "" {
		return nil
	}
	return t.rows[first:]
}

// markHeading marks a row whose text is merged across the id's column and
// another, with at most a group beside it.
func (t *table) markHeading(block workbook.Range) {
	rows := t.from(block)
	if rows == nil {
		return
	}
	covers := func(c cell) bool { return block.Left <= int(c.index)+1 && int(c.index) < block.Right }
	id := Device
	if !slices.Contains(t.columns[:], Device) {
		id = Group
	}
	covered, coversID := 0, true
	for _, title := range t.header.cells {
		if covers(title) {
			covered++
		} else if t.columns[title.index] == id {
			coversID = false
		}
	}
	for _, c := range rows[0].cells {
		if column := t.columns[c.index]; !covers(c) && column.imported() && column != Group {
			return
		}
	}
	rows[0].heading = rows[0].heading || coversID && covered > 1
}

// fillDown gives a merged cell's text to each row that it spans.
func (w *worksheet) fillDown(t *table) error {
	for _, block := range w.merges {
		rows := t.from(block)
		for i := 1; i < len(rows) && rows[i].number <= block.Bottom; i++ {
			merged := rows[0].cell(block.Left - 1)
			rows[i].put(merged)
			if err := w.allowance.spend(amount{cells: 1, text: len(merged.text)}); err != nil {
				return err
			}
		}
	}
	return nil
}

// showCells turns what each cell stores into what it shows.
func (w *worksheet) showCells(t *table) error {
	for _, r := range t.rows {
		for i := range r.cells {
			c := &r.cells[i]
			stored := len(c.text)
			c.text, c.flaw = w.show(*c, t.columns[c.index])
			if err := w.allowance.spend(amount{text: len(c.text) - stored}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *worksheet) show(c cell, column Column) (string, flaw) {
	isTime := column == On || column == Off
	switch {
	case c.kind == workbook.Failure:
		return c.text, formulaFailed
	case c.kind == workbook.Uncomputed:
		return c.text, formulaUncomputed
	case c.kind == workbook.ISODate && holdsDates(column):
		day, err := time.Parse(time.DateOnly, fmt.Sprintf("%.10s", c.text))
		if err != nil {
			return c.text, formatUnknown
		}
		return showDate(day, w.book.Format(c.style))
	case c.kind == workbook.ISODate && !isTime:
		return c.text, turnedIntoDate
	}
	format := w.book.Format(c.style)
	if c.kind == workbook.Number {
		number, err := strconv.ParseFloat(c.text, 64)
		if err == nil {
			return w.showNumber(number, format, column)
		}
	}
	if !column.imported() {
		return c.text, sound
	}
	if shown, ok := w.book.Show(c.text, format); ok {
		return shown, sound
	}
	return c.text, formatUnknown
}

func (w *worksheet) showNumber(number float64, format *workbook.Format, column Column) (string, flaw) {
	isTime := column == On || column == Off
	if day, ok := w.book.Day(number); ok && format.Date && holdsDates(column) {
		return showDate(day, format)
	}
	if clock, ok := timeOfDay(number, format); ok && (isTime || !column.imported() && format.Hours && !format.Date) {
		return clock.String(), sound
	}
	if math.Abs(number) >= math.Pow10(excelDigits) {
		return strconv.FormatFloat(number, 'g', -1, 64), digitsLost
	}
	// A formula's 0.30000000000000004 shows as 0.3.
	number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', excelDigits, 64), 64)
	digits := clip(strconv.FormatFloat(number, 'f', -1, 64))
	if format.General || !column.imported() {
		return digits, sound
	}
	shown, ok := w.book.Show(number, format)
	switch {
	case !ok:
		return digits, formatUnknown
	case format.Date || !isTime && (format.Hours || format.Seconds):
		return shown, turnedIntoDate
	case rounded.MatchString(shown):
		return digits, sound
	}
	return shown, sound
}

func holdsDates(c Column) bool { return c == From || c == To || c == Dates }

// showDate leaves out a year that the format hides: Excel adds the present one to a typed 10-01.
func showDate(day time.Time, format *workbook.Format) (string, flaw) {
	switch {
	case format.Date && format.HidesDay:
		return day.Format("2006-01"), turnedIntoDate
	case format.Date && format.HidesYear:
		return day.Format("01-02"), sound
	}
	return day.Format(time.DateOnly), sound
}

// timeOfDay reads a number as a part of a day. A bare 1 is not one, since it may mean 01:00.
func timeOfDay(days float64, format *workbook.Format) (schedule.TimeOfDay, bool) {
	const day = float64(schedule.EndOfDay)
	seconds := math.Round(days * day)
	switch {
	case format.General:
		return schedule.TimeOfDay(seconds), seconds >= 0 && seconds < day
	case !format.Hours:
		return 0, false
	case seconds > day && !format.Date && !format.Elapsed:
		seconds = math.Mod(seconds, day) // the format hides the date
	}
	if !format.Seconds {
		seconds -= math.Mod(seconds, 60)
	}
	return schedule.TimeOfDay(seconds), seconds >= 0 && seconds <= day
}
