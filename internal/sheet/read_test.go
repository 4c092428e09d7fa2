package sheet_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/tapwheel/tapwheel/internal/sheet"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(err error) { must(0, err) }

func read(text string) sheet.Sheet { return sheet.Read([]byte(text), sheet.Options{}) }

// csvOf gives a sheet in its one spelling, or its problems.
func csvOf(s sheet.Sheet) string {
	if len(s.Problems) > 0 {
		return fmt.Sprint(s.Problems)
	}
	var text strings.Builder
	check(sheet.WriteCSV(&text, s))
	return strings.TrimPrefix(text.String(), "\uFEFF")
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// wantProblems takes the start of each problem, and after " … " a later part of it.
func wantProblems(t *testing.T, got []sheet.Problem, want ...string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	for i, problem := range got {
		start, part, _ := strings.Cut(want[i], " … ")
		if !strings.HasPrefix(problem.Error(), start) || !strings.Contains(problem.Error(), part) {
			t.Errorf("got %q, want %q", problem, want[i])
		}
	}
}

// formatted is a number cell with a number format.
type formatted struct {
	number float64
	format string
}

func workbook(rows [][]any, more ...func(*excelize.File)) string {
	book := excelize.NewFile()
	defer book.Close()
	for n, cells := range rows {
		for i, value := range cells {
			cell := must(excelize.CoordinatesToCellName(i+1, n+1))
			if f, ok := value.(formatted); ok {
				check(book.SetCellStyle("Sheet1", cell, cell, must(book.NewStyle(&excelize.Style{CustomNumFmt: &f.format}))))
				value = f.number
			}
			check(book.SetCellValue("Sheet1", cell, value))
		}
	}
	for _, edit := range more {
		edit(book)
	}
	return must(book.WriteToBuffer()).String()
}

// withRows gives a workbook that holds XML which the library would not write.
func withRows(xml string) string {
	return workbook(nil, func(book *excelize.File) {
		const part = "xl/worksheets/sheet1.xml"
		book.Sheet.Delete(part)
		book.Pkg.Store(part, []byte(`<worksheet xmlns="`+excelize.NameSpaceSpreadSheet.Value+`"><sheetData>`+xml+`</sheetData></worksheet>`))
	})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "device,name,watts,days,on,off\n'007,门卫,1500,mon-fri,07:30,12:00\n'007,门卫,1500,sat,13:00,24:00\n"
	const chinese = "饮水机,,,\r\n\r\n设备编号,名称,功率（W）,星期,开机时间,关机时间\r\n007,门卫,1500,周一至周五,7：30,12:00:00\r\n,,,,,\r\n007,,,周六,下午1:00,24:00:00\r\n"
	gb18030 := must(simplifiedchinese.GB18030.NewEncoder().String(chinese))
	header := []any{"device", "name", "watts", "days", "on", "off"}
	for name, file := range map[string]string{
		"clean":      clean,
		"chinese":    chinese,
		"marked":     "\uFEFF" + chinese,
		"utf-16":     must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(chinese, ",", "\t"))),
		"semicolons": "sep=;\nSite 1, east, 2026\n OFF ;On;Days;Watts;Name;Device ID;\n12:00;7:30 AM;Mon,Tue,Wed-Fri;1,5 kW;门卫;007\n24:00;13:00;sat;1,500;门卫;007\u200b",
		"returns":    strings.ReplaceAll(clean, "\n", "\r"),
		"pages":      clean[:strings.LastIndex(clean, "'007")] + "device,name,watts,days,on,off\n'007,,,sat,13:00,24:00",
		"remarks":    "序号,device,name,watts,days,on,off,# floor\n1,007,门卫,1500,0111110,7:30,12:00,\"a\nb\"\n2,007,,,sat,13:00,24:00\n3",
		"time cells": workbook([][]any{{"title"}, {}, header,
			{formatted{7, "000"}, "门卫", 1500, formatted{111110, "0000000"}, formatted{0.3125, "h:mm"}, 0.5},
			{"007", nil, nil, "sat", formatted{0.54166666666666663, "h:mm AM/PM"}, formatted{1, "[h]:mm"}}}),
		"merged": workbook([][]any{header, {"007", "门卫", 1500, "mon-fri", "7:30", "12:00"}, {nil, nil, nil, "sat", "13:00", "24:00"}},
			func(book *excelize.File) { check(book.MergeCell("Sheet1", "A2", "A3")) }),
	} {
		t.Run(name, func(t *testing.T) { wantText(t, csvOf(read(file)), clean) })
	}
	wantText(t, csvOf(sheet.Read([]byte(gb18030), sheet.Options{Encoding: "GB18030"})), clean)
	wantText(t, csvOf(sheet.Read([]byte("\uFEFF"+chinese), sheet.Options{Encoding: "gb18030"})), clean)
	wantProblems(t, read(gb18030).Problems, "the file is not UTF-8 … --encoding gb18030 for Excel in China, or save it as .xlsx")
	wantProblems(t, sheet.Read([]byte(gb18030), sheet.Options{Encoding: "utf-8"}).Problems, "the file is not utf-8")
}

func TestProblems(t *testing.T) {
	const header = "device,name,group,days,on,off\n"
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	must(archive.CreateRaw(&zip.FileHeader{Name: "xl/sharedStrings.xml", UncompressedSize64: sheet.MaxUnzippedBytes + 1}))
	check(archive.Close())
	for name, c := range map[string][]string{
		"empty":           {"", "no header was found"},
		"misspelt":        {"device,grup\na,b", "row 1, column B (grup): unknown header"},
		"twice":           {"device,名称,Name", "row 1, column C (Name): means the same as column B (名称)"},
		"half a window":   {"device,on,off\na,7:00,8:00", "row 1: there is no days column"},
		"no header":       {"device,name\na,Hall, east", `row 2, column C: "east" has no header`},
		"open quote":      {"device,notes\na,\"5 inch\nb,\n", "row 2, column B: a quotation mark"},
		"rows of Excel":   {"\"two\nlines\"\n\n" + header + "\na b", "row 5, column A (device)"},
		"damaged":         {header + "8.6E+14,,,111110,7:00,0.75", "row 2, column A … rounded", "row 2, column D … leading zeros", "row 2, column F … bare number"},
		"disagreement":    {header + "a,,,mon,7:00,8:00\na,X,,tue,7:00,8:00\na,Y,,,,", `row 4, column B (name): "Y" differs from "X" in row 3`, "row 4, column D … row 2 has a window"},
		"forgotten times": {header + "a,,,mon,,\nb,,,,7:00,8:00", "row 2, column E (on): is blank", "row 2, column F (off): is blank", "row 3, column D (days): is blank"},
		"forgotten id":    {header + ",Hall,g,mon,7:00,8:00\n,,,mon,7:00,8:00\n,,g,,,", "row 2 … a group has no name", "row 3 … names no device", "row 4 … no times"},
		"empty window":    {header + "a,,,mon,7:00,7:00", "row 2, column F (off): on and off are both"},
		"total":           {"device,watts\na,1.500\n合计,1500", "row 2, column B … ambiguous", "row 3 … a total"},
		"windows":         {header + strings.Repeat("a,,,mon,7:00,8:00\n", 70), "row 66 … at most 64"},
		"number cells": {workbook([][]any{{"device", "days", "on", "off"}, {int64(8612345678901234), 111110, 7, 0.5}, {}, {formatted{46024, "m-d"}}, {int64(861234567890123)}, {"8612345678901234"}}),
			"row 2, column A … rounded", "row 2, column B … leading zeros", "row 2, column C … bare number", "row 4, column A … date"},
		"two tabs": {workbook([][]any{{"device", "name"}, {"a"}}, func(book *excelize.File) { check(book.CopySheet(0, must(book.NewSheet("East")))) }),
			`the tabs "Sheet1" and "East" both`},
		"text in a number column": {workbook([][]any{{"device", "watts"}, {"a", "1.500"}, {"b", "8.00E+02"}}), "row 2, column B … ambiguous"},
		"look-alikes":             {"device,group\na,\u00e9\na,e\u0301", `row 3, column B (group): "e\u0301" differs from "\u00e9"`},
		"formula with no result": {withRows(`<row><c t="str"><v>device</v></c><c t="str"><v>name</v></c></row>` +
			`<row><c t="str"><v>a</v></c><c t="str"><f>""</f><v></v></c></row><row><c t="str"><v>b</v></c><c><f>A3</f><v/></c></row>`),
			"row 3, column B (name): the formula has no result"},
		"rows of a workbook": {withRows(strings.Repeat("<row><c><v>1</v></c></row>", sheet.MaxRows+1)), "the sheet has over 300000 rows"},
		"cut short":          {workbook(nil)[:900], "the file is damaged"},
		"xls":                {"\xD0\xCF\x11\xE0", "the file is an old .xls"},
		"bytes":              {strings.Repeat("\n", sheet.MaxBytes+1), "the file has over 32 MiB"},
		"rows":               {strings.Repeat("a\n", sheet.MaxRows+1), "the sheet has over 300000 rows"},
		"columns":            {"device\n" + strings.Repeat("a,", sheet.MaxColumns+1), "row 2: has over 100 columns"},
		"line":               {strings.Repeat(",", 1<<20), "a line has over 64 KiB"},
		"unzipped":           {bomb.String(), "the workbook unzips to over 256 MiB"},
	} {
		t.Run(name, func(t *testing.T) { wantProblems(t, read(c[0]).Problems, c[1:]...) })
	}
}

func TestTextStaysTextInExcel(t *testing.T) {
	for name, cell := range map[string]string{
		"=1+1": "'=1+1", "+86": "'+86", "-x": "'-x", "@a": "'@a", "'=x": "''=x", "'quoted": "'quoted",
		"007": "'007", "861234567890123": "'861234567890123", "3-1": "'3-1", "1.10": "'1.10", "1e5": "'1e5", "Mar-1": "'Mar-1", "TRUE": "'TRUE",
		"9999": "9999", "lobby-1": "lobby-1", "e1": "e1", "1号楼": "1号楼",
	} {
		s := read("device,name\na,x")
		s.Entries[0].Name = name
		wantText(t, csvOf(s), "device,name\na,"+cell+"\n")

		var file bytes.Buffer
		check(sheet.WriteXLSX(&file, s))
		book := must(excelize.OpenReader(&file))
		if name != "'=x" {
			wantText(t, must(book.GetCellValue("Sheet1", "B2")), name)
		}
		if kind := must(book.GetCellType("Sheet1", "B2")); kind != excelize.CellTypeInlineString {
			t.Errorf("%q is a cell of type %d", name, kind)
		}
	}
}
