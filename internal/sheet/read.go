package sheet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"golang.org/x/text/unicode/norm"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
)

// Options says how to read a file.
type Options struct {
	// Encoding is that of a CSV file with no byte-order mark; "" means UTF-8.
	Encoding string
	// Progress, unless nil, is told now and then how many rows have been read.
	Progress func(rows int)
}

// Read reads an .xlsx or CSV file. Whatever is wrong is in the sheet's Problems.
// Such a sheet can still go to [Import], which applies nothing and adds the
// problems that only a gateway can see.
func Read(content []byte, o Options) Sheet {
	r := reader{Sheet: Sheet{Headers: map[Column]string{}}, byTarget: map[target]*gathered{}}
	g, err := readGrid(content, o)
	if err != nil {
		problem, placed := errors.AsType[Problem](err)
		if !placed {
			problem.Message = err.Error()
		}
		r.Problems = []Problem{problem}
		return r.Sheet
	}
	r.damaged = g.damaged
	if header, named := findHeader(g.rows); named == 0 {
		r.problem(0, "", `no header was found; the sheet needs a row such as "device,name,group,days,on,off" or "设备编号,名称,分组,星期,开机时间,关机时间"`)
	} else if r.readHeader(g.rows[header]) {
		r.readRows(g.rows[header+1:])
	}
	r.Problems = listed(r.Problems)
	return r.Sheet
}

func readGrid(content []byte, o Options) (*grid, error) {
	switch {
	case len(content) > MaxBytes:
		return nil, fmt.Errorf("the file has over %d MiB; split it", MaxBytes>>20)
	case bytes.HasPrefix(content, []byte("PK\x03\x04")):
		return readXLSX(content, o)
	case bytes.HasPrefix(content, []byte("\xD0\xCF\x11\xE0")):
		return nil, errors.New("the file is an old .xls workbook, or has a password; save it as .xlsx with none")
	}
	return readCSV(content, o)
}

// reader builds a sheet from rows of text.
type reader struct {
	Sheet
	header   row
	place    map[Column]int
	damaged  map[position]error
	byTarget map[target]*gathered
	inOrder  []*gathered
	// headless holds the columns that were reported for having cells but no header.
	headless [MaxColumns]bool
}

// target is a device, or else a group.
type target struct {
	device devices.ID
	group  devices.GroupName
}

// gathered is an entry whose rows are still being read.
type gathered struct {
	Entry
	plan  plan
	given []Column
}

// plan is what a row's days and times amount to.
type plan string

const (
	followsGroup plan = "blank times, to follow the group"
	alwaysOff    plan = `days "none", for always off`
	hasWindow    plan = "a window"
)

func (r *reader) problem(row int, column, format string, args ...any) {
	r.Problems = append(r.Problems, Problem{row, column, fmt.Sprintf(format, args...)})
}

// check reports whether err is nil, and else records it against a cell.
func (r *reader) check(in row, c Column, err error) bool {
	if err != nil {
		r.problem(in.number, r.Headers[c], "%v", err)
	}
	return err == nil
}

// text is blank if the sheet lacks the column.
func (r *reader) text(in row, c Column) string {
	index, found := r.place[c]
	if !found {
		return ""
	}
	text := unguard(in.cell(index))
	if c == Name || c == Topic { // these may hold any character
		return text
	}
	return trimInvisible(text)
}

// value reads a cell that is not blank into e.
func (r *reader) value(in row, c Column, e *Entry) bool {
	return r.check(in, c, cmp.Or(r.damaged[position{in.number, r.place[c]}], fields[c].read(e, r.text(in, c))))
}

func (r *reader) readRows(rows []row) {
	for _, in := range rows {
		if len(r.Problems) > MaxProblems {
			break
		}
		r.checkHeadless(in)
		// A header may be repeated on each page, and a form's spare rows numbered.
		if !slices.Equal(in.cells, r.header.cells) && r.firstFilled(in, allColumns) != "" {
			r.readRow(in)
		}
	}
	unused := map[Column][]int{}
	for _, e := range r.inOrder {
		if e.plan == followsGroup {
			e.Schedule = nil
			for _, c := range e.given {
				unused[c] = append(unused[c], e.rowOf(c))
			}
		}
		r.Entries = append(r.Entries, e.Entry)
	}
	for _, c := range settingColumns {
		if rows := unused[c]; rows != nil {
			r.Notes = append(r.Notes, fmt.Sprintf("column %s is not imported in rows with no days and times, such as row %d", r.Headers[c], rows[0]))
		}
	}
}

func (r *reader) checkHeadless(in row) {
	for i, cell := range in.cells {
		if cell != "" && r.header.cell(i) == "" && !r.headless[i] {
			r.headless[i] = true
			r.problem(in.number, label(i, ""), `%.32q has no header above it; add one, or in CSV put "quotes" around a cell that holds a separator`, cell)
		}
	}
}

func (r *reader) firstFilled(in row, columns []Column) Column {
	for _, c := range columns {
		if r.text(in, c) != "" {
			return c
		}
	}
	return ""
}

func (r *reader) readRow(in row) {
	e := r.entryFor(in)
	for _, c := range valueColumns {
		if r.text(in, c) != "" {
			r.readValue(in, c, e)
		}
	}
	says := r.planOf(in)
	switch {
	case e.plan == "":
		e.plan = says
	case e.plan != says:
		r.problem(in.number, r.Headers[Days], "has %s, but row %d has %s; delete one of the rows", says, e.Row, e.plan)
	}
	if says != hasWindow {
		return
	}
	if window, ok := r.readWindow(in); ok {
		if e.Schedule.Windows = append(e.Schedule.Windows, window); len(e.Schedule.Windows) == schedule.MaxWindows+1 {
			r.problem(in.number, r.Headers[Days], "is one window too many; a schedule has at most %d", schedule.MaxWindows)
		}
	}
}

// entryFor gives the entry that a row belongs to. If it names none rightly, the
// entry is a spare one, so that the other cells are still checked.
func (r *reader) entryFor(in row) *gathered {
	e := &gathered{Entry: blankEntry()}
	e.Row = in.number
	var key target
	switch detail := r.firstFilled(in, []Column{Name, Circuit, Profile, Topic, Watts}); {
	case r.isTotal(in):
		r.problem(in.number, r.Headers[Device], "%q looks like a total, not a device; delete the row", r.text(in, Device))
	case r.text(in, Device) != "":
		if r.value(in, Device, &e.Entry) {
			key.device = e.Device
		}
	case r.text(in, Group) == "":
		r.problem(in.number, r.Headers[Device], "the row names no device; give its id on each of its rows, or a group for the group's schedule")
	case detail != "":
		r.problem(in.number, r.Headers[Device], "the row names no device, but a group has no %s; give the device's id, or clear column %s", detail, r.Headers[detail])
	case r.planOf(in) == followsGroup:
		r.problem(in.number, r.Headers[Device], "the row names no device and no times; give a device's id, or times for the group's schedule")
	default:
		key.group = devices.GroupName(r.text(in, Group))
		if checkID(string(key.group)) != nil { // reported with the other cells
			key.group = ""
		}
	}
	if known := r.byTarget[key]; known != nil {
		return known
	}
	if key != (target{}) {
		r.byTarget[key], r.inOrder = e, append(r.inOrder, e)
	}
	return e
}

// isTotal knows the last line of a table, whose first word would pass for an id.
func (r *reader) isTotal(in row) bool {
	return slices.Contains([]string{"total", "totals", "subtotal", "sum", "合计", "总计", "小计", "合計", "總計"}, folded(r.text(in, Device))) &&
		r.firstFilled(in, []Column{Profile, Days}) == ""
}

// readValue takes a value that need stand in only one of an entry's rows.
func (r *reader) readValue(in row, c Column, e *gathered) {
	if slices.Contains(e.given, c) {
		if again := blankEntry(); r.value(in, c, &again) && again.text(c) != e.text(c) {
			quote := strconv.Quote
			if norm.NFC.String(again.text(c)) == norm.NFC.String(e.text(c)) { // they would look alike
				quote = strconv.QuoteToASCII
			}
			r.problem(in.number, r.Headers[c], "%.200s differs from %.200s in row %d; the rows of one device or group must agree", quote(again.text(c)), quote(e.text(c)), e.rowOf(c))
		}
		return
	}
	if !r.value(in, c, &e.Entry) {
		return
	}
	if e.given = append(e.given, c); in.number != e.Row {
		if e.Later == nil {
			e.Later = map[Column]int{}
		}
		e.Later[c] = in.number
	}
}

func (r *reader) planOf(in row) plan {
	switch days := r.text(in, Days); {
	case r.text(in, On) != "" || r.text(in, Off) != "":
	case days == "":
		return followsGroup
	case saysNone(days):
		return alwaysOff
	}
	return hasWindow
}

func (r *reader) readWindow(in row) (w schedule.Window, ok bool) {
	good := []bool{
		parseCell(r, in, Days, &w.Days, schedule.ParseDays),
		parseCell(r, in, On, &w.On, schedule.ParseTime),
		parseCell(r, in, Off, &w.Off, schedule.ParseTime),
	}
	if slices.Contains(good, false) {
		return w, false
	}
	if wrong, is := errors.AsType[*schedule.WindowError](w.Validate()); is {
		return w, r.check(in, Column(wrong.Field), errors.New(wrong.Problem))
	}
	return w, true
}

func parseCell[T any](r *reader, in row, c Column, into *T, parse func(string) (T, error)) bool {
	text := r.text(in, c)
	if text == "" {
		return r.check(in, c, errors.New("is blank; fill in days, on and off, or leave all three blank to follow the group"))
	}
	value, err := parse(text)
	*into = value
	return r.check(in, c, cmp.Or(r.damaged[position{in.number, r.place[c]}], err))
}
