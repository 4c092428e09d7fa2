// Package report writes usage for a spreadsheet.
package report

import (
	"io"
	"slices"
	"strconv"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/sheet"
	"github.com/tapwheel/tapwheel/words"
)

// WriteCSV writes a row a device. It has no sums, so that a spreadsheet's own do not count twice.
func WriteCSV(w io.Writer, usage api.Usage, language words.Language) error {
	var header []string
	for _, column := range []words.Kind{
		"sheet.column.group", "sheet.column.device", "sheet.column.name",
		"report.hours_on", "report.hours_off", "report.hours_unknown", "report.metered_kwh", "report.estimated_kwh",
	} {
		header = append(header, words.Say(column).In(language))
	}
	rows := [][]string{header}
	for _, d := range usage.Devices {
		rows = append(rows, append([]string{sheet.ForCSV(string(d.Group)), sheet.ForCSV(string(d.Device)), sheet.ForCSV(d.Name)}, Figures(d.Use, 3, "")...))
	}
	return sheet.WriteRows(w, slices.Values(rows))
}

// Figures gives hours on, off and unknown, then metered and estimated kWh. none stands for what was not measured.
func Figures(use api.Use, decimals int, none string) []string {
	number := func(n float64) string { return strconv.FormatFloat(n, 'f', decimals, 64) }
	amount := func(a devices.Amount) string {
		if !a.Known {
			return none
		}
		return number(a.Value)
	}
	return []string{number(use.HoursOn), number(use.HoursOff), number(use.HoursUnknown), amount(use.Metered), amount(use.Estimated)}
}
