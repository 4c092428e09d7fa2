package sheet

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/schedule"
	"github.com/tapwheel/tapwheel/words"
)

const warnDatesLost api.WarningCode = "dates_lost"

// datedField is a column that ties a window to dates. read takes a cell that is not blank.
type datedField struct {
	read  func(*schedule.Dated, string) error
	write func(schedule.Dated) string
	clear func(*schedule.Dated)
}

var datedFields = map[Column]datedField{
	From: boundField(func(d *schedule.Dated) *schedule.Bound { return &d.From }),
	To:   boundField(func(d *schedule.Dated) *schedule.Bound { return &d.To }),
	Dates: {
		readDates, func(d schedule.Dated) string { return schedule.FormatDates(d.Dates) }, func(d *schedule.Dated) { d.Dates = nil },
	},
	When: {readWhen, func(d schedule.Dated) string { return string(d.When) }, func(d *schedule.Dated) { d.When = "" }},
}

func boundField(of func(*schedule.Dated) *schedule.Bound) datedField {
	return datedField{
		read: func(d *schedule.Dated, text string) (err error) {
			*of(d), err = schedule.ParseBound(text)
			return err
		},
		write: func(d schedule.Dated) string { return of(&d).String() },
		clear: func(d *schedule.Dated) { *of(d) = 0 },
	}
}

// readDates takes a list, or one date that has commas or spaces of its own.
func readDates(d *schedule.Dated, text string) error {
	if date, err := schedule.ParseWindowDate(text); err == nil {
		d.Dates = []schedule.Date{date}
		return nil
	}
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;，；、\r\n", r) }) {
		if part = strings.TrimSpace(part); part == "" {
			continue
		}
		date, err := schedule.ParseWindowDate(part)
		if err != nil {
			return err
		}
		if d.Dates = append(d.Dates, date); len(d.Dates) > schedule.MaxDates {
			return words.Say("window.many_dates", schedule.MaxDates)
		}
	}
	if d.Dates == nil {
		return words.Say("window.no_dates")
	}
	return nil
}

func readWhen(d *schedule.Dated, text string) error {
	if !slices.Contains([]string{"daysoff", "dayoff", "holiday", "holidays", "假日", "假期", "节假日", "放假", "節假日"}, headerKey(text)) {
		return words.Say("spelling.wrong", clip(text), words.Say("window.when"))
	}
	d.When = schedule.WhenDaysOff
	return nil
}

func (r *reader) planOf(in row) plan {
	switch days := r.text(in, Days); {
	case r.firstFilled(in, []Column{On, Off}) != "" || r.firstFilled(in, datedColumns) != "":
	case days == "":
		return followsGroup
	case saysNone(days):
		return alwaysOff
	}
	return hasWindow
}

func (r *reader) readWindow(in row) (w schedule.Window, ok bool) {
	good := []bool{
		r.text(in, Days) == "" && r.text(in, Dates) != "" || parseCell(r, in, Days, &w.Days, schedule.ParseDays),
		parseCell(r, in, On, &w.On, schedule.ParseTime),
		parseCell(r, in, Off, &w.Off, schedule.ParseTime),
	}
	var dated schedule.Dated
	for _, c := range datedColumns {
		if text := r.text(in, c); text != "" {
			good = append(good, r.check(in, c, cmp.Or(in.cell(r.place[c]).damage(), datedFields[c].read(&dated, text))))
		}
	}
	if slices.Contains(good, false) {
		return w, false
	}
	w = w.WithDating(dated)
	if wrong, is := errors.AsType[*schedule.WindowError](w.Validate()); is {
		return w, r.check(in, Column(wrong.Field), wrong.Cause)
	}
	return w, true
}

func parseCell[T any](r *reader, in row, c Column, into *T, parse func(string) (T, error)) bool {
	text := r.text(in, c)
	if text == "" {
		return r.check(in, c, words.Say("sheet.cell.blank"))
	}
	value, err := parse(text)
	*into = value
	return r.check(in, c, cmp.Or(in.cell(r.place[c]).damage(), err))
}

// windowRows gives a window for each row of a schedule. The zero window stands for having none.
func windowRows(s *schedule.Schedule) []schedule.Window {
	if s == nil || len(s.Windows) == 0 {
		return make([]schedule.Window, 1)
	}
	return s.Windows
}

// cell gives what the row of one of the entry's windows has in a column. Text that Excel might alter goes through protect.
func (e *Entry) cell(w schedule.Window, c Column, protect func(string) string) string {
	switch {
	case slices.Contains(datedColumns, c):
		return protect(datedFields[c].write(w.Dating()))
	case !slices.Contains(windowColumns, c):
		return protect(e.text(c))
	case e.Schedule == nil, c == Days && len(w.Dating().Dates) > 0:
		return ""
	case c == Days:
		return w.Days.String()
	case len(e.Schedule.Windows) == 0:
		return ""
	case c == On:
		return w.On.String()
	}
	return w.Off.String()
}

// uses reports whether the entry's schedule needs an optional column.
func (e *Entry) uses(c Column, blank *Entry) bool {
	if e.Schedule == nil && !slices.Contains(detailColumns, c) {
		return false
	}
	if dated, is := datedFields[c]; is {
		return slices.ContainsFunc(e.Schedule.Windows, func(w schedule.Window) bool { return w.Dated != nil && dated.write(*w.Dated) != "" })
	}
	return e.text(c) != blank.text(c)
}

// keepDating lets a sheet that lacks dated columns keep the stored windows, if
// its own are those without their dates. Otherwise it warns of what is lost.
func (p *proposal) keepDating(old, e *Entry) {
	lacking := slices.DeleteFunc(slices.Clone(datedColumns), func(c Column) bool { return p.sheet.has(c) || !old.uses(c, nil) })
	if len(lacking) == 0 || e.Schedule == nil {
		return
	}
	var bare schedule.Schedule
	for _, w := range old.Schedule.Windows {
		dated := w.Dating()
		for _, c := range lacking {
			datedFields[c].clear(&dated)
		}
		if w = w.WithDating(dated); w.Days != 0 || w.Dated != nil {
			bare.Windows = append(bare.Windows, w)
		}
	}
	if len(bare.Windows) > 0 && sameWindows(&bare, e.Schedule) {
		e.Schedule = new(*e.Schedule)
		e.Schedule.Windows = old.Schedule.Windows
		return
	}
	p.warn(e, warnDatesLost, words.Say("sheet.warning.dates_lost", words.Join("list.and", titles(lacking))))
}

// sameWindows ignores their order, so that sorting a sheet changes nothing.
func sameWindows(a, b *schedule.Schedule) bool {
	if a == nil || b == nil {
		return a == b
	}
	sorted := func(s *schedule.Schedule) []schedule.Window {
		return slices.SortedFunc(slices.Values(s.Windows), func(v, w schedule.Window) int {
			if order := cmp.Or(cmp.Compare(v.Days, w.Days), cmp.Compare(v.On, w.On), cmp.Compare(v.Off, w.Off)); order != 0 {
				return order
			}
			return cmp.Compare(v.String(), w.String())
		})
	}
	return slices.EqualFunc(sorted(a), sorted(b), schedule.Window.Equal)
}

func describeWindows(s *schedule.Schedule) string {
	if s == nil {
		return ""
	}
	return cmp.Or(words.List(s.Windows, "; "), "always off")
}
