// Package workbook writes an .xlsx file of text, and reads any as a stream. It keeps only
// the tables that cells refer to, so that empty cells cost no memory. The usual
// library unzips the whole file, and pads every row to its last cell.
package workbook

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// Why a workbook cannot be read.
var (
	ErrDamaged  = errors.New("not a whole workbook")
	ErrUnzipped = errors.New("unzips to too many bytes")
	ErrTables   = errors.New("has too many strings and styles")
)

// Limits bound the time and the memory that a workbook takes.
type Limits struct {
	UnzippedBytes int
	// TableBytes is the memory for its shared strings, styles and names.
	TableBytes int
}

// Book is an open workbook.
type Book struct {
	// Tabs lists the visible worksheets.
	Tabs []Tab

	unread   map[string]*zip.File
	room     int // what is left of TableBytes
	strings  []string
	from1904 bool // its days count from then
	formats
}

// Tab is a worksheet.
type Tab struct {
	Name string
	part string
}

// Open reads all but the worksheets.
func Open(content []byte, limits Limits) (*Book, error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, ErrDamaged
	}
	b := &Book{unread: map[string]*zip.File{}, room: limits.TableBytes}
	left := uint64(limits.UnzippedBytes)
	for _, file := range archive.File {
		if file.UncompressedSize64 > left {
			return nil, ErrUnzipped
		}
		left -= file.UncompressedSize64
		b.unread[partName("", file.Name)] = file
	}
	return b, b.readTables()
}

// Day gives the date that a number stands for, if there is one.
func (b *Book) Day(number float64) (time.Time, bool) {
	const lastDay = 2958465 // 9999-12-31
	if !(0 <= number && number <= lastDay) {
		return time.Time{}, false
	}
	day, err := excelize.ExcelDateToTime(number, b.from1904)
	return day, err == nil
}

// partName resolves a reference from a folder. Names have no case, and some programs write backslashes.
func partName(folder, target string) string {
	target = strings.ToLower(strings.ReplaceAll(target, `\`, "/"))
	if path.IsAbs(target) {
		return path.Clean(target)
	}
	return path.Join("/", folder, target)
}

// keep accounts for one entry of a table.
func (b *Book) keep(bytes int) error {
	const perEntry = 64
	if b.room -= bytes + perEntry; b.room < 0 {
		return ErrTables
	}
	return nil
}

// links is the parts that one part refers to.
type links struct{ worksheets, byType map[string]string }

func (b *Book) readLinks(part string) (links, error) {
	folder, name := path.Split(part)
	found := links{map[string]string{}, map[string]string{}}
	return found, b.walk(folder+"_rels/"+name+".rels", func(_ *scanner, e xml.StartElement) error {
		id, kind, target := attribute(e, "Id"), attribute(e, "Type"), partName(folder, attribute(e, "Target"))
		if path.Base(kind) == "worksheet" {
			found.worksheets[id] = target
		} else {
			found.byType[path.Base(kind)] = target
		}
		return b.keep(len(id) + len(kind) + len(target))
	})
}

func (b *Book) readTables() error {
	root, err := b.readLinks("/")
	if err != nil {
		return err
	}
	main := root.byType["officeDocument"]
	parts, err := b.readLinks(main)
	if err != nil {
		return err
	}
	if err := b.readTabs(main, parts); err != nil {
		return err
	}
	if err := b.readStrings(parts.byType["sharedStrings"]); err != nil {
		return err
	}
	return b.readStyles(parts.byType["styles"])
}

func (b *Book) readTabs(main string, parts links) error {
	return b.walk(main, func(_ *scanner, e xml.StartElement) error {
		if e.Name.Local == "workbookPr" {
			b.from1904, _ = strconv.ParseBool(cmp.Or(attribute(e, "date1904"), strconv.FormatBool(b.from1904)))
		}
		tab, state := Tab{attribute(e, "name"), parts.worksheets[attribute(e, "id")]}, attribute(e, "state")
		if e.Name.Local != "sheet" || tab.part == "" || state != "" && state != "visible" {
			return nil
		}
		b.Tabs = append(b.Tabs, tab)
		return b.keep(len(tab.Name))
	})
}

func (b *Book) readStrings(part string) error {
	if b.unread[part] == nil {
		return nil
	}
	return b.walk(part, func(s *scanner, e xml.StartElement) error {
		if e.Name.Local != "si" {
			return nil
		}
		text, _, err := s.text()
		if err != nil {
			return err
		}
		b.strings = append(b.strings, text)
		return b.keep(len(text))
	})
}
