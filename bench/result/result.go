// Package result holds the benchmarks' figures and prints them as a table.
package result

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"text/tabwriter"
)

// Row is one figure of tapwheel's, beside a peer's from the same run.
type Row struct {
	Work   string
	Ours   float64 // NaN if the work failed
	Unit   string
	Peer   string // empty if the figure stands alone
	Theirs float64
	Target string // empty if the figure is only reported
	Met    bool
}

// Print writes the rows as a table. The ratio is always ours over theirs.
func Print(out io.Writer, rows []Row) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	text := "work\tours\tunit\tpeer\ttheirs\tours/theirs\ttarget\tverdict\n"
	for _, row := range rows {
		var theirs, ratio, verdict string
		if row.Peer != "" {
			theirs = figure(row.Theirs)
			if quotient := row.Ours / row.Theirs; row.Theirs != 0 && !math.IsNaN(quotient) {
				ratio = figure(quotient) + "x"
			}
		}
		if row.Target != "" {
			verdict = "MISSED"
			if row.Met {
				verdict = "met"
			}
		}
		text += fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n",
			row.Work, figure(row.Ours), row.Unit, row.Peer, theirs, ratio, row.Target, verdict)
	}
	if _, err := io.WriteString(table, text); err != nil {
		return err
	}
	return table.Flush()
}

// figure keeps three significant digits, and every digit before the point.
func figure(value float64) string {
	switch {
	case math.IsNaN(value):
		return "failed"
	case math.Abs(value) >= 100:
		return strconv.FormatFloat(value, 'f', 0, 64)
	default:
		return strconv.FormatFloat(value, 'g', 3, 64)
	}
}
