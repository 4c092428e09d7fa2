package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/tapwheel/tapwheel/words"
)

// unknown fills a cell that has no value.
const unknown = "-"

// output keeps its first failure, and writes nothing after it.
type output struct{ err error }

// stdout is where subcommands print their results. main reports its failure, so they need not.
var stdout = new(output)

func (o *output) Write(text []byte) (n int, _ error) {
	if o.err == nil {
		n, o.err = os.Stdout.Write(text)
	}
	return n, o.err
}

func printJSON(value any)        { stdout.err = cmp.Or(stdout.err, writeJSON(stdout, value)) }
func printTable(rows [][]string) { stdout.err = cmp.Or(stdout.err, writeTable(stdout, rows)) }

// writeJSON writes a value on one line.
func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// writeTable aligns rows of equal length by the width that a terminal gives
// them, in which a Chinese character takes two columns.
func writeTable(w io.Writer, rows [][]string) error { return new(table).write(w, rows) }

// table is written in parts. A column widens when a part needs it to.
type table struct{ widths []int }

func (t *table) write(w io.Writer, rows [][]string) error {
	if t.widths == nil {
		t.widths = make([]int, len(rows[0]))
	}
	for _, row := range rows {
		for i, cell := range row {
			t.widths[i] = max(t.widths[i], runewidth.StringWidth(cell))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		last := len(row) - 1
		for i, cell := range row[:last] {
			text.WriteString(runewidth.FillRight(cell, t.widths[i]+2))
		}
		text.WriteString(row[last] + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// formatInstant keeps the instant's own zone, and shows seconds only if there are any.
func formatInstant(t time.Time) string {
	if t.Second() != 0 {
		return t.Format("Mon 2006-01-02 15:04:05 -07:00")
	}
	return t.Format("Mon 2006-01-02 15:04 -07:00")
}

func yesNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

// listDevices names the first few.
func listDevices[ID ~string](ids []ID) string {
	const shown = 20
	if len(ids) > shown {
		return fmt.Sprintf("%s, and %d more", words.List(ids[:shown], ", "), len(ids)-shown)
	}
	return words.List(ids, ", ")
}

// count gives "1 device" or "2 devices".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
