package sheet

import (
	"regexp"
	"strings"

	"github.com/tapwheel/tapwheel/words"
)

// A guard is an apostrophe that keeps Excel from taking a cell for a formula, a
// number or a date. Excel keeps it when it opens and saves a CSV file.
const guard = "'"

var (
	formula = regexp.MustCompile(`^[=+\-@＝＋－＠]`)
	// safeNumber is one that Excel shows and saves digit for digit.
	safeNumber = regexp.MustCompile(`^(0|[1-9]\d{0,10})$`)
	// numberOrDate has digits, and no letters but those of exponents, dates and times.
	numberOrDate = regexp.MustCompile(`(?i)^(\PL|[年月日时分秒]|\de|\d ?[ap]m?|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?)+$`)
	rounded      = regexp.MustCompile(`^\d([.,]\d+)?[Ee]\+\d{1,3}$`)
	// textFormula is how other programs keep a value as text: ="007".
	textFormula = regexp.MustCompile(`^="([^"]*)"$`)
)

// excelAlters reports whether Excel would take a cell of a CSV file for something other than its text.
func excelAlters(text string) bool {
	return formula.MatchString(text) || strings.EqualFold(text, "true") || strings.EqualFold(text, "false") ||
		strings.ContainsAny(text, "0123456789０１２３４５６７８９") && numberOrDate.MatchString(text) && !safeNumber.MatchString(text)
}

// isGuarded tells a guard from an apostrophe that belongs to the text, as in 'quoted'.
func isGuarded(text string) bool {
	rest := strings.TrimLeft(text, guard)
	return len(rest) < len(text) && (excelAlters(rest) || safeNumber.MatchString(rest))
}

// forWorkbook gives the text cell that [unguard] reads as text.
func forWorkbook(text string) string {
	if isGuarded(text) || textFormula.MatchString(text) {
		return guard + text
	}
	return text
}

// ForCSV gives the cell that a spreadsheet shows as text, and never runs as a formula.
func ForCSV(text string) string {
	if isGuarded(text) || excelAlters(text) {
		return guard + text
	}
	return text
}

func unguard(cell string) string {
	if isGuarded(cell) {
		return cell[len(guard):]
	}
	if strings.HasPrefix(cell, "=") {
		return textFormula.ReplaceAllString(cell, "$1")
	}
	return cell
}

func checkNotRounded(text string) error {
	if strings.Contains(text, "+") && rounded.MatchString(text) {
		return words.Say("sheet.cell.rounded", clip(text))
	}
	return nil
}
