package sheet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

// Options says how to read a file.
type Options struct {
	// Encoding is that of a CSV file with no byte-order mark; "" means UTF-8.
	Encoding string
	// Upload holds the file to the lower limits of an upload.
	Upload bool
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
			problem.Message = words.Of(err)
		}
		r.Problems = []Problem{problem}
		return r.Sheet
	}
	if header, named := findHeader(g.rows); named == 0 {
		r.problem(0, "", "sheet.header.none")
	} else if r.readHeader(g.rows[header], g.rows[header+1:]) {
		r.readRows(g.rows[header+1:])
	}
	r.Problems = listed(r.Problems)
	return r.Sheet
}

func readGrid(content []byte, o Options) (*grid, error) {
	empty := grid{allowance: newAllowance(o.Upload), progress: o.Progress}
	switch limit := empty.allowance.bytes; {
	case len(content) > limit:
		return nil, empty.allowance.exceeded("sheet.limit.bytes", limit>>20)
	case bytes.HasPrefix(content, []byte("PK\x03\x04")):
		return readXLSX(content, empty)
	case bytes.HasPrefix(content, []byte("\xD0\xCF\x11\xE0")):
		return nil, words.Say("sheet.file.xls")
	}
	return readCSV(content, o.Encoding, empty)
}

// reader builds a sheet from rows of text.
type reader struct {
	Sheet
	header   row
	place    map[Column]int
	byTarget map[target]*gathered
	inOrder  []*gathered
	// inKilowatts says that the header gives that unit to bare numbers of power.
	inKilowatts bool
	// above is the entry of the last row that was read, unless a heading has come since.
	above *gathered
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
	isGroup bool
	plan    plan
	given   []Column
	// groupRows stand directly under the device's windows, so they may be more of those.
	groupRows []groupRow
}

type groupRow struct {
	number int
	group  devices.GroupName
}

// plan is what a row's days and times amount to.
type plan words.Kind

const (
	followsGroup plan = "sheet.plan.follows"
	alwaysOff    plan = "sheet.plan.off"
	hasWindow    plan = "sheet.plan.window"
)

func (p plan) Phrase() words.Phrase { return words.Say(words.Kind(p)) }

func (r *reader) problem(row int, column string, kind words.Kind, args ...any) {
	r.Problems = append(r.Problems, Problem{row, column, words.Say(kind, args...)})
}

// check reports whether err is nil, and else records it against a cell.
func (r *reader) check(in row, c Column, err error) bool {
	if err != nil {
		r.Problems = append(r.Problems, Problem{in.number, cmp.Or(r.Headers[c], string(c)), words.Of(err)})
	}
	return err == nil
}

// text is blank if the sheet lacks the column.
func (r *reader) text(in row, c Column) string {
	index, found := r.place[c]
	if !found {
		return ""
	}
	text := unguard(in.cell(index).text)
	if c == Name || c == Topic { // these may hold any character
		return text
	}
	return trimInvisible(text)
}

// value reads a cell that is not blank into e.
func (r *reader) value(in row, c Column, e *Entry) bool {
	text := r.text(in, c)
	if c == Watts && r.inKilowatts && strings.TrimRightFunc(text, unicode.IsDigit) != text {
		text += " kW"
	}
	return r.check(in, c, cmp.Or(in.cell(r.place[c]).damage(), checkNotDitto(c, text), fields[c].read(e, text)))
}

// checkNotDitto refuses a word for "as above", which would pass for an id.
func checkNotDitto(c Column, text string) error {
	if c != Name && (text == "同上" || strings.EqualFold(text, "ditto")) {
		return words.Say("sheet.cell.ditto", text)
	}
	return nil
}

func (r *reader) readRows(rows []row) {
	var headings []row
	for _, in := range rows {
		if len(r.Problems) > MaxProblems {
			break
		}
		if in.heading {
			headings, r.above = append(headings, in), nil
			continue
		}
		r.checkHeadless(in)
		// A header may be repeated on each page, and a form's spare rows numbered.
		if !in.repeats(r.header) && r.firstFilled(in, allColumns) != "" {
			r.readRow(in)
		}
	}
	if len(headings) > 0 {
		r.Notes = append(r.Notes, words.Say("sheet.note.headings", len(headings), clip(headings[0].cells[0].text), headings[0].number))
	}
	r.findUnmergedHeadings()
	r.finishEntries()
}

// findUnmergedHeadings marks the lone ids above fuller rows: CSV cannot merge a
// heading. It is likely one if only it has letters beyond ASCII, as 二楼 among wd-1 and wd-2.
func (r *reader) findUnmergedHeadings() {
	othersASCII := !slices.ContainsFunc(r.inOrder, func(e *gathered) bool { return !e.lone() && !isASCII(string(e.Device)) })
	fullerBelow := false
	for _, e := range slices.Backward(r.inOrder) {
		switch {
		case !e.lone():
			fullerBelow = true
		case fullerBelow && othersASCII && !isASCII(string(e.Device)):
			e.Heading = Likely
		case fullerBelow:
			e.Heading = Possible
		}
	}
}

func (e *gathered) lone() bool { return len(e.given) == 0 && e.plan == followsGroup }

func (r *reader) finishEntries() {
	r.Entries = make([]Entry, 0, len(r.inOrder))
	unused := map[Column][]int{}
	for _, e := range r.inOrder {
		if e.plan == followsGroup {
			e.Schedule = nil
			for _, c := range e.given {
				unused[c] = append(unused[c], e.rowOf(c))
			}
		}
		for _, below := range e.groupRows {
			if below.group == e.Group {
				r.problem(below.number, r.Headers[Device], "sheet.row.ambiguous", e.Device, e.Group)
			}
		}
		r.Entries = append(r.Entries, e.Entry)
	}
	for _, c := range settingColumns {
		if rows := unused[c]; rows != nil {
			r.Notes = append(r.Notes, words.Say("sheet.note.settings", r.Headers[c], rows[0]))
		}
	}
}

func (r *reader) checkHeadless(in row) {
	for _, c := range in.cells {
		if c.text != "" && !r.headless[c.index] && r.header.cell(int(c.index)).text == "" {
			r.headless[c.index] = true
			r.problem(in.number, label(int(c.index), ""), "sheet.cell.headless", clip(c.text))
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
	if above := r.above; above != nil && above.Device != "" && above.plan == hasWindow && e.isGroup {
		above.groupRows = append(above.groupRows, groupRow{in.number, devices.GroupName(r.text(in, Group))})
	}
	r.above = e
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
		r.problem(in.number, r.Headers[Days], "sheet.row.plans", says, e.Row, e.plan)
	}
	if says != hasWindow {
		return
	}
	if window, ok := r.readWindow(in); ok {
		if e.Schedule.Windows = append(e.Schedule.Windows, window); len(e.Schedule.Windows) == schedule.MaxWindows+1 {
			r.problem(in.number, r.Headers[Days], "sheet.row.windows", schedule.MaxWindows)
		}
	}
}

var deviceOnlyColumns = slices.DeleteFunc(slices.Clone(detailColumns), func(c Column) bool { return c == Group })

// entryFor gives the entry that a row belongs to. If it names none rightly, the
// entry is a spare one, so that the other cells are still checked.
func (r *reader) entryFor(in row) *gathered {
	e := &gathered{Entry: blankEntry()}
	e.Row = in.number
	var key target
	switch detail := r.firstFilled(in, deviceOnlyColumns); {
	case r.isTotal(in):
		r.problem(in.number, r.Headers[Device], "sheet.row.total", r.text(in, Device))
	case r.text(in, Device) != "":
		if r.value(in, Device, &e.Entry) {
			key.device = e.Device
		}
	case r.text(in, Group) == "":
		r.problem(in.number, r.Headers[Device], "sheet.row.noDevice")
	case detail != "":
		r.problem(in.number, r.Headers[Device], "sheet.row.groupDetail", detail.title(), r.Headers[detail])
	case r.planOf(in) == followsGroup:
		r.problem(in.number, r.Headers[Device], "sheet.row.noTimes")
	default:
		e.isGroup, key.group = true, devices.GroupName(r.text(in, Group))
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
			r.problem(in.number, r.Headers[c], "sheet.row.disagrees", fmt.Sprintf("%.200s", quote(again.text(c))), fmt.Sprintf("%.200s", quote(e.text(c))), e.rowOf(c))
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
