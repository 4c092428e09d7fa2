package workbook

import (
	"archive/zip"
	"bufio"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
)

// The library's writer calls methods by name, which makes the linker keep every
// method of every package: 8 MB more program, all of it resident on a small box.

const (
	spreadsheet   = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	relationship  = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	relationships = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	contentType   = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

// fixedParts is all of a workbook but its one sheet. Style 1 is the format for text.
var fixedParts = []struct{ name, content string }{
	{"[Content_Types].xml", `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Default Extension="xml" ContentType="application/xml"/>` +
		`<Override PartName="/xl/workbook.xml" ContentType="` + contentType + `sheet.main+xml"/>` +
		`<Override PartName="/xl/styles.xml" ContentType="` + contentType + `styles+xml"/>` +
		`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + contentType + `worksheet+xml"/></Types>`},
	{"_rels/.rels", relationships + `<Relationship Id="rId1" Type="` + relationship + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
	{"xl/_rels/workbook.xml.rels", relationships + `<Relationship Id="rId1" Type="` + relationship + `/worksheet" Target="worksheets/sheet1.xml"/>` +
		`<Relationship Id="rId2" Type="` + relationship + `/styles" Target="styles.xml"/></Relationships>`},
	{"xl/workbook.xml", `<workbook xmlns="` + spreadsheet + `" xmlns:r="` + relationship + `"><bookViews><workbookView/></bookViews>` +
		`<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`},
	{"xl/styles.xml", `<styleSheet xmlns="` + spreadsheet + `"><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
		`<cellXfs count="2"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>` +
		`<xf numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/></cellXfs>` +
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`},
}

// Write writes rows under a frozen header. The columns have the given widths, in
// characters, and are formatted as text, so that Excel alters neither what is
// there nor what is typed later.
func Write(w io.Writer, rows [][]string, widths []int) error {
	archive := zip.NewWriter(w)
	for _, fixed := range fixedParts {
		part, err := archive.Create(fixed.name)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(part, xml.Header+fixed.content); err != nil {
			return err
		}
	}
	part, err := archive.Create("xl/worksheets/sheet1.xml")
	if err != nil {
		return err
	}
	return cmp.Or(writeSheet(part, rows, widths), archive.Close())
}

func writeSheet(part io.Writer, rows [][]string, widths []int) error {
	w := bufio.NewWriter(part) // it keeps its first error
	fmt.Fprint(w, xml.Header, `<worksheet xmlns="`+spreadsheet+`"><sheetViews><sheetView workbookViewId="0">`,
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols>`)
	letters := make([]string, len(widths))
	for i, width := range widths {
		letters[i], _ = excelize.ColumnNumberToName(i + 1) // fails only past 16,384
		fmt.Fprintf(w, `<col min="%d" max="%[1]d" width="%d" style="1" customWidth="1"/>`, i+1, width)
	}
	fmt.Fprint(w, "</cols><sheetData>")
	for n, cells := range rows {
		fmt.Fprintf(w, `<row r="%d">`, n+1)
		for i, cell := range cells {
			if cell != "" {
				fmt.Fprintf(w, `<c r="%s%d" s="1" t="inlineStr"><is><t xml:space="preserve">`, letters[i], n+1)
				_ = xml.EscapeText(w, []byte(escape(cell)))
				fmt.Fprint(w, "</t></is></c>")
			}
		}
		fmt.Fprint(w, "</row>")
	}
	fmt.Fprint(w, "</sheetData></worksheet>")
	return w.Flush()
}

// unwritable is what XML cannot hold, and text that would be read as an escape.
var unwritable = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]|_x[[:xdigit:]]{4}`)

// escape is the reverse of unescape.
func escape(text string) string {
	return unwritable.ReplaceAllStringFunc(text, func(found string) string {
		first, size := utf8.DecodeRuneInString(found)
		return fmt.Sprintf("_x%04X_%s", first, found[size:])
	})
}
