package sheet_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/tapwheel/tapwheel/internal/sheet"
)

// rowsOf gives a sheet's rows without the header, or its problems.
func rowsOf(s sheet.Sheet) string {
	text := csvOf(s)
	return strings.TrimSpace(text[strings.Index(text, "\n")+1:])
}

func merged(blocks ...string) func(*excelize.File) {
	return func(book *excelize.File) {
		for _, block := range blocks {
			first, last, _ := strings.Cut(block, ":")
			check(book.MergeCell("Sheet1", first, last))
		}
	}
}

func styled(cell string, style excelize.Style) func(*excelize.File) {
	return func(book *excelize.File) { check(book.SetCellStyle("Sheet1", cell, cell, must(book.NewStyle(&style)))) }
}

func TestACellReadsAsItShows(t *testing.T) {
	for _, c := range []struct {
		column string
		value  formatted
		want   string
	}{
		{"watts", formatted{3, `0.0" kW"`}, "3000"},
		{"watts", formatted{2.5, `General"千瓦"`}, "2500"},
		{"watts", formatted{2, `0\ \k\W`}, "2000"},
		{"watts", formatted{1500, `#,##0" W"`}, "1500"},
		{"watts", formatted{1500, `0.0," kW"`}, "1500"},
		{"watts", formatted{1500, `_(* #,##0.00_);_(* \(#,##0.00\);_(* "-"??_);_(@_)`}, "1500"},
		{"watts", formatted{1.1 * 3, `0.00" kW"`}, "3300"},
		{"功率(kW)", formatted{1.1 * 3, "General"}, "3300"},
		{"功率(kW)", formatted{800, `0"W"`}, "800"},
		{"circuit", formatted{7, `"YSJ-"000`}, "YSJ-007"},
		{"circuit", formatted{7, `\W\D\-00`}, "WD-07"},
		{"circuit", formatted{101, `0"室"`}, "101室"},
		{"circuit", formatted{20315, `00\-000`}, "'20-315"},
		{"circuit", formatted{1.1, "0.00"}, "'1.10"},
		{"circuit", formatted{861234567890123, "0"}, "'861234567890123"},
		{"circuit", formatted{861234567890123, "0.00E+00"}, "'861234567890123"},
		{"watts", formatted{3, `[<100]0" kW";0" W"`}, "cannot be followed"},
		{"watts", formatted{3, `0" hp"`}, "not a number"},
		{"circuit", formatted{46024, `m"月"d"日"`}, "date or time"},
		{"circuit", formatted{0.5, `h:mm`}, "date or time"},
	} {
		s := read(workbook([][]any{{"device", c.column}, {"a", c.value}}))
		if got := rowsOf(s); got != "a,"+c.want && (len(s.Problems) != 1 || !strings.Contains(got, c.want) || !strings.Contains(c.want, " ")) {
			t.Errorf("%v under %s gives %s, want %s", c.value, c.column, got, c.want)
		}
	}
	wantText(t, rowsOf(read(workbook([][]any{{"device"}, {"01"}}, styled("A2", excelize.Style{CustomNumFmt: new(`"WD-"@`)})))), "WD-01")
}

func TestATimeReadsAsItShows(t *testing.T) {
	times := func(on, off any, more ...func(*excelize.File)) sheet.Sheet {
		return read(workbook([][]any{{"device", "days", "on", "off"}, {"a", "mon", on, off}}, more...))
	}
	for name, s := range map[string]sheet.Sheet{
		"digits":         times(formatted{730, `00":"00`}, formatted{18, `0":00"`}),
		"hidden parts":   times(formatted{46024.3125, "h:mm"}, formatted{0.75 + 20.0/86400, "hh:mm"}),
		"words":          times(formatted{0.3125, `上午/下午h"时"mm"分"`}, formatted{0.75, `[$-F400]h:mm:ss\ AM/PM`}),
		"Chinese Excel":  times(0.3125, 0.75, styled("C2", excelize.Style{NumFmt: 20}), styled("D2", excelize.Style{NumFmt: 21})),
		"minutes:second": times(formatted{450.0 / 86400, "mm:ss"}, "18:00"),
	} {
		if got := rowsOf(s); got != "a,mon,07:30,18:00" {
			t.Errorf("%s gives %s", name, got)
		}
	}
	wantProblems(t, times("7:00", 1).Problems, "row 2, column D … bare number")
	wantProblems(t, times("7:00", formatted{25.0 / 24, "[h]:mm"}).Problems, "row 2, column D … 25:00")
}

func TestTheWaysToStoreACell(t *testing.T) {
	const header = `<row><c t="str"><v>device</v></c><c t="str"><v>name</v></c></row>`
	rich := `<x:row r="3"><x:c r="A3"><x:v>7</x:v></x:c><x:c r="B3" t="inlineStr"><is><r><t>门</t></r><r><rPr><b/></rPr><t>卫_xD83D__xDE00_</t></r><rPh><t>men</t></rPh></is></x:c></x:row>`
	wantText(t, rowsOf(read(withRows(header+rich))), "7,门卫😀")
	for xml, want := range map[string]string{
		`<row><c t="e"><v>#N/A</v></c></row>`:                                 "row 2, column A … #N/A",
		`<row><c t="d"><v>2027-03-01T00:00:00</v></c></row>`:                  "row 2, column A … date",
		`<row><c t="s"><v>99</v></c></row>`:                                   "the file is damaged",
		`<row r="9"/><row r="2"/>`:                                            "the file is damaged",
		`<row><c t="str"><v>a</v></c><c><v>`:                                  "the file is damaged",
		`<row><c t="str"><v>` + strings.Repeat("a", 1<<20) + `</v></c></row>`: "the file is damaged",
	} {
		wantProblems(t, read(withRows(header+xml)).Problems, want)
	}
}

func TestAUnitInAHeaderCounts(t *testing.T) {
	for _, header := range []string{"功率(kW)", "额定功率（千瓦）", "功率/KW", "Power [kW]", "Rated power in kilowatts", "watts (kW)", "kW"} {
		wantText(t, rowsOf(read("device;"+header+"\na;3\nb;1,5\nc;800 W\nd;1.500")), "a,3000\nb,1500\nc,800\nd,1500")
	}
	wantText(t, rowsOf(read("device,Power (W)\na,3000\nb,3 kW")), "a,3000\nb,3000")
	wantProblems(t, read("device,功率(kW)\na,1500").Problems, `row 2, column B (功率(kW)): "1500 kW" is not`)
}

func TestOrdinaryColumnsAreLeftOutByName(t *testing.T) {
	for _, header := range strings.Split("安装位置,品牌型号,出厂编号,设备型号,型号,资产编号,设备状态,启用日期,安装时间,电话,校区,单位名称,制冷功率,Location,Model,Serial number,Installed on,Office,IP,SN,Room,Date,Zone,Power supply,Contact name", ",") {
		s := read("设备编号," + header + ",功率\nYSJ-001,x,3000")
		wantText(t, rowsOf(s)+fmt.Sprint(s.Notes), "YSJ-001,3000[column B ("+header+") is not imported]")
	}
}

func TestAHeaderThatIsNearlyOursIsRefused(t *testing.T) {
	for header, meant := range map[string]string{
		"grup": "group", "Gruop": "group", "Group no.": "group", "所属分组": "group", "分租": "group", "Naem": "name", "名称(必填)": "name",
		"wats": "watts", "Power": "watts", "功率(kVA)": "watts", "加热功率": "watts", "Heater kW": "watts", "calender": "calendars",
		"Holidays": "calendars", "time zon": "timezone", "topics": "topic", "Disabled": "enabled", "Switch off": "off", "on (HH:MM)": "on",
	} {
		wantProblems(t, read("device,"+header+"\na,x").Problems, "row 1, column B … close to \""+meant+"\"")
	}
	wantProblems(t, read("device,group,grup\na,x,y").Problems, "row 1, column C … close to")
	wantProblems(t, read("device,days,on,off,Ein,开机时间2\na,mon,7:00,8:00,14:00,16:00").Problems, "row 1, column E … times of day", "row 1, column F … times of day")
	wantProblems(t, read(workbook([][]any{{"device", "From"}, {"a", formatted{0.5, "h:mm"}}})).Problems, "row 1, column B … times of day")
	wantProblems(t, read("Asset tag,group,days,on,off\nA1,g,mon,7:00,8:00").Problems, `row 1: there is no "device"`)
}

func TestAHeadingIsNoDevice(t *testing.T) {
	s := read(workbook([][]any{
		{"No.", "group", "device", "name", "watts"},
		{"First floor"}, {1, "g", "wd-1", "Lobby"},
		{nil, nil, "二楼"}, {2, nil, "wd-2"},
	}, merged("A2:E2", "B3:B5", "C4:E4")))
	wantText(t, rowsOf(s), "wd-1,Lobby,g,\nwd-2,,g,")
	wantText(t, s.Notes[1].String(), `2 headings are not imported, the first being "First floor" in row 2`)
	// On a form whose every id spans two columns, an id is no heading.
	wantText(t, rowsOf(read(workbook([][]any{{"device", nil, "name"}, {"wd-1"}}, merged("A1:B1", "A2:B2")))), "wd-1,")
	wantText(t, rowsOf(read(workbook([][]any{{"group", "days", "on", "off"}, {"g", "none"}}, merged("B2:D2")))), "g,none,,")

	g, _ := startGateway(t)
	wantProblems(t, apply(g, read("device,name\n二楼,\nwd-1,Lobby")).Problems, `row 2, column A (device): "二楼" looks like a heading`)
	wantWarnings(t, apply(g, read("device,name\n2F,\nwd-1,Lobby\nwd-2,")), "row 2 … nothing but an id")
	wantWarnings(t, apply(g, read("device\n二楼\nwd-3")))
	wantProblems(t, apply(g, read("device,name\n二楼,\nwd-1,Lobby")).Problems)
}

func TestAnAmbiguousRowIsRefused(t *testing.T) {
	const header, own, second = "device,group,days,on,off\n", "wd-1,a,mon,7:00,12:00\n", ",a,mon,14:00,18:00\n"
	wantProblems(t, read(header+own+second).Problems, `row 3, column A … another window of "wd-1", or the schedule of the whole group "a"`)
	wantProblems(t, read(header+second+own+"wd-1,,tue,7:00,8:00\n\n"+second).Problems, "row 6, column A … ambiguous")
	wantProblems(t, read(header+own+"同上,a,mon,14:00,18:00\n").Problems, "row 3, column A … write the value itself")
	for _, clear := range []string{second + own, "wd-1,a,,,\n" + second, own + ",b,mon,14:00,18:00\n"} {
		wantProblems(t, read(header+clear).Problems)
	}
}

// withPart gives a workbook with one part replaced.
func withPart(book, name, content string) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, part := range must(zip.NewReader(strings.NewReader(book), int64(len(book)))).File {
		if part.Name != name {
			check(archive.Copy(part))
		}
	}
	must(io.WriteString(must(archive.Create(name)), content))
	check(archive.Close())
	return file.String()
}

func upload(file string) sheet.Sheet { return sheet.Read([]byte(file), sheet.Options{Upload: true}) }

// farCells has an empty formatted cell in each row's last column.
func farCells(rows int) string {
	xml := bytes.NewBufferString(`<row><c t="str"><v>device</v></c></row>`)
	for n := 2; n <= rows+1; n++ {
		fmt.Fprintf(xml, `<row><c><v>%d</v></c><c r="XFD%[1]d" s="1"/></row>`, n)
	}
	return withRows(xml.String())
}

func TestOnlyCellsThatHoldSomethingCountAgainstAnUpload(t *testing.T) {
	if s := upload(farCells(1000)); len(s.Entries) != 1000 {
		t.Errorf("%d entries: %v", len(s.Entries), s.Problems)
	}
	long := strings.Repeat("x", 30_000)
	shared, column := [][]any{{"device", "notes"}}, [][]any{{"device", "notes"}, {"a", long}}
	for range sheet.MaxUploadText/len(long) + 1 {
		shared, column = append(shared, []any{"a", long}), append(column, []any{"a"})
	}
	for want, file := range map[string]string{
		"the file has over 8 MiB":            strings.Repeat("\n", sheet.MaxUploadBytes+1),
		"the sheet has over 12000 rows":      strings.Repeat("a\n", sheet.MaxUploadRows+1),
		"the sheet has over 250000 filled":   strings.Repeat(strings.Repeat("a,", 99)+"a\n", sheet.MaxUploadCells/100+1),
		"the cells hold over 2 MiB of text;": workbook(shared),
		"the cells hold over 2 MiB":          workbook(column, merged("B2:B999")),
		"the workbook has too many texts":    withPart(workbook(nil), "xl/styles.xml", "<s><cellXfs>"+strings.Repeat("<xf/>", 300_000)+"</cellXfs></s>"),
	} {
		wantProblems(t, upload(file).Problems, want+" … tapwheel import")
	}
	wantProblems(t, upload("device\n"+strings.Repeat("\"\n\""+strings.Repeat(",", 60_000), 9)).Problems, "row 2: a line has over")
}

func BenchmarkEmptyCellsInTheLastColumn(b *testing.B) {
	file := farCells(1000)
	b.ReportAllocs()
	for b.Loop() {
		upload(file)
	}
}
