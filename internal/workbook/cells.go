package workbook

import (
	"cmp"
	"encoding/xml"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// Kind is what a cell stores.
type Kind uint8

// The kinds.
const (
	Text    Kind = iota
	Number       // dates and times too
	ISODate      // a date or time, written out
	Failure      // such as #N/A
	// Uncomputed is a formula that a script wrote with no result. Its value is "=".
	Uncomputed
)

// Cell is one that holds something. Rows and columns count from 1.
type Cell struct {
	Row, Column int
	Value       string
	Kind        Kind
	Style       Style
}

// Range is a block of merged cells.
type Range struct{ Top, Left, Bottom, Right int }

// Visitor is given a worksheet's cells, with their rows in order, and its merged cells.
type Visitor interface {
	Cell(Cell) error
	Merge(Range) error
}

// Read reads a tab, once. It stops at the visitor's first error, and returns it.
func (b *Book) Read(tab Tab, v Visitor) error {
	var row, column int
	return b.walk(tab.part, func(s *scanner, e xml.StartElement) (err error) {
		switch e.Name.Local {
		case "row":
			number, _ := strconv.Atoi(attribute(e, "r")) // with none, it is the next
			if number != 0 && number < row {
				return ErrDamaged
			}
			row, column = cmp.Or(number, row+1), 0
		case "c":
			if column, err = columnOf(e, column+1); err != nil {
				return err
			}
			cell, err := b.readCell(s, e)
			if err != nil || cell.Value == "" {
				return err
			}
			cell.Row, cell.Column = row, column
			return v.Cell(cell)
		case "mergeCell":
			merged, err := parseRange(attribute(e, "ref"))
			if err != nil {
				return err
			}
			return v.Merge(merged)
		}
		return nil
	})
}

func columnOf(cell xml.StartElement, next int) (int, error) {
	name := attribute(cell, "r")
	if name == "" {
		return next, nil
	}
	column, err := excelize.ColumnNameToNumber(strings.TrimRight(name, "0123456789"))
	if err != nil {
		return 0, ErrDamaged
	}
	return column, nil
}

func parseRange(reference string) (Range, error) {
	first, last, _ := strings.Cut(reference, ":")
	left, top, err := excelize.CellNameToCoordinates(first)
	right, bottom, lastErr := excelize.CellNameToCoordinates(cmp.Or(last, first))
	if err != nil || lastErr != nil {
		return Range{}, ErrDamaged
	}
	return Range{min(top, bottom), min(left, right), max(top, bottom), max(left, right)}, nil
}

func (b *Book) readCell(s *scanner, e xml.StartElement) (Cell, error) {
	value, formula, err := s.text()
	style, _ := strconv.ParseInt(attribute(e, "s"), 10, 32) // with none, it is the first
	cell := Cell{Value: value, Style: Style(style)}
	switch stored := attribute(e, "t"); {
	case value == "":
		if formula && stored != "str" {
			cell.Value, cell.Kind = "=", Uncomputed
		}
	case stored == "s":
		index, err := strconv.Atoi(strings.TrimSpace(value))
		if err != nil || index < 0 || index >= len(b.strings) {
			return cell, ErrDamaged
		}
		cell.Value = b.strings[index]
	case stored == "b":
		cell.Value = strings.ToUpper(strconv.FormatBool(value == "1" || value == "true"))
	case stored == "d":
		cell.Kind = ISODate
	case stored == "e":
		cell.Kind = Failure
	case stored == "" || stored == "n":
		cell.Kind = Number
	}
	return cell, err
}
