package workbook

import (
	"encoding/xml"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"
)

// Excel's own limits on a workbook's number formats, with room to spare.
const (
	maxFormats     = 500
	maxFormatBytes = 1 << 10
)

// Style is a cell's index into the workbook's styles.
type Style int32

// Format is how a style shows a value.
type Format struct {
	// General shows a number's digits and nothing else.
	General bool
	// Date, Hours and Seconds are the parts of a date and time that it shows.
	// Elapsed hours go on past 24.
	Date, Hours, Seconds, Elapsed bool
	// HidesYear and HidesDay are what it leaves out of a date.
	HidesYear, HidesDay bool

	code    string // empty for one that is built in
	id      int
	worded  bool // it adds letters to a positive number
	onText  bool // it adds something to text
	unknown bool // it cannot be followed
	// around is the words before and after General, which the library would drop.
	around []string
	style  int // in the easel
}

// formats holds a workbook's number formats.
type formats struct {
	idOfStyle []int
	codes     map[int]string
	used      map[int]*Format
	// easel is a workbook of one cell, in which the library draws a value.
	easel *excelize.File
}

func (b *Book) readStyles(part string) error {
	b.codes, b.used = map[int]string{}, map[int]*Format{}
	if b.unread[part] == nil {
		return nil
	}
	var list string
	return b.walk(part, func(s *scanner, e xml.StartElement) error {
		id, _ := strconv.Atoi(attribute(e, "numFmtId")) // with none, it is General
		switch name := e.Name.Local; {
		case s.depth == 2:
			list = name
		case list == "numFmts" && name == "numFmt":
			b.codes[id] = attribute(e, "formatCode")
			return b.keep(len(b.codes[id]))
		case list == "cellXfs" && name == "xf":
			b.idOfStyle = append(b.idOfStyle, id)
			return b.keep(0)
		}
		return nil
	})
}

// Format gives a style's number format.
func (f *formats) Format(style Style) *Format {
	id := 0
	if style >= 0 && int(style) < len(f.idOfStyle) {
		id = f.idOfStyle[style]
	}
	if f.used[id] != nil {
		return f.used[id]
	}
	code := f.codes[id]
	switch {
	case len(f.used) == maxFormats || len(code) > maxFormatBytes:
		return &Format{unknown: true, onText: true}
	case code == "":
		f.used[id] = builtIn(id)
	default:
		f.used[id] = parseFormat(code)
	}
	return f.used[id]
}

// builtIn knows the formats that ECMA-376 numbers, with those of East Asian editions.
func builtIn(id int) *Format {
	within := func(first, last int) bool { return first <= id && id <= last }
	f := &Format{id: id, Elapsed: id == 46}
	f.Hours = within(18, 22) || within(32, 35) || within(55, 56) || f.Elapsed
	f.Seconds = slices.Contains([]int{19, 21, 33, 35, 45, 46, 47, 56}, id)
	f.Date = within(14, 17) || id == 22 || within(27, 31) || id == 36 || within(50, 54) || within(57, 58) || within(71, 81)
	f.HidesYear = slices.Contains([]int{16, 28, 29, 51, 53, 54, 58, 73}, id)
	f.HidesDay = slices.Contains([]int{17, 27, 36, 50, 52, 57, 74}, id)
	f.General = id <= 0 || id == 49 || id > 81
	return f
}

func parseFormat(code string) *Format {
	f := &Format{code: code, General: strings.EqualFold(code, "General") || code == "@", HidesYear: true, HidesDay: true}
	parser := nfp.NumberFormatParser()
	for i, section := range parser.Parse(code) {
		if i == 0 {
			f.around = aroundGeneral(section.Items)
		}
		for _, token := range section.Items {
			value := strings.ToLower(token.TValue)
			switch token.TType {
			case nfp.TokenTypeCondition:
				f.unknown = true
			case nfp.TokenTypeLiteral:
				f.onText = f.onText || section.Type == nfp.TokenSectionText && strings.TrimSpace(value) != ""
				f.worded = f.worded || i == 0 && strings.ContainsFunc(value, unicode.IsLetter)
			case nfp.TokenTypeDateTimes, nfp.TokenTypeElapsedDateTimes:
				hours, seconds := strings.HasPrefix(value, "h"), strings.HasPrefix(value, "s")
				f.Hours, f.Seconds = f.Hours || hours, f.Seconds || seconds
				f.Elapsed = f.Elapsed || hours && token.TType == nfp.TokenTypeElapsedDateTimes
				f.Date = f.Date || strings.ContainsAny(value, "ydeg") || strings.HasPrefix(value, "mmm") || strings.HasPrefix(value, "aaa")
				f.HidesYear = f.HidesYear && !strings.ContainsAny(value, "ye")
				f.HidesDay = f.HidesDay && value != "d" && value != "dd"
			}
		}
	}
	return f
}

func aroundGeneral(tokens []nfp.Token) []string {
	parts := []string{""}
	for _, token := range tokens {
		switch token.TType {
		case nfp.TokenTypeGeneral:
			parts = append(parts, "")
		case nfp.TokenTypeLiteral:
			parts[len(parts)-1] += token.TValue
		}
	}
	if len(parts) != 2 {
		return nil
	}
	return parts
}

// Show gives a number or a text as a format shows it, unless the format cannot be followed.
func (f *formats) Show(value any, format *Format) (shown string, ok bool) {
	text, isText := value.(string)
	number, _ := value.(float64)
	switch {
	case isText && !format.onText:
		return text, true
	case format.unknown || len(text) > maxFormatBytes:
		return "", false
	case !isText && format.around != nil:
		return strings.TrimSpace(strings.Join(format.around, strconv.FormatFloat(number, 'f', -1, 64))), true
	}
	if f.easel == nil {
		f.easel = excelize.NewFile()
	}
	const tab, cell = "Sheet1", "A1"
	if format.style == 0 {
		style := excelize.Style{NumFmt: format.id}
		if format.code != "" {
			style.CustomNumFmt = &format.code
		}
		format.style, _ = f.easel.NewStyle(&style) // if it fails, the value shows bare
	}
	if f.easel.SetCellValue(tab, cell, value) != nil || f.easel.SetCellStyle(tab, cell, cell, format.style) != nil {
		return "", false
	}
	shown, err := f.easel.GetCellValue(tab, cell)
	// The library gives the bare value for a format that it does not know.
	lostWords := format.worded && number > 0 && !strings.ContainsFunc(shown, unicode.IsLetter)
	return strings.TrimSpace(shown), err == nil && !lostWords
}
